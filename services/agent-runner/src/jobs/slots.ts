import type { ArtifactStore } from '@crewbus/artifacts';
import type { UserRepository } from '@crewbus/git';
import type { WorkOrder } from '@crewbus/protocol';
import { Slot } from './slot.ts';

/** Gives each job a slot, and has worktrees checked out ahead for the jobs to come. */
export class Slots {
  private readonly slots = new Map<number, Slot>();
  /** The orders of the agents at work, the newest last. */
  private readonly atWork = new Set<WorkOrder>();
  private preparing = Promise.resolve();

  constructor(
    private readonly home: string,
    private readonly source: () => Promise<UserRepository>,
    private readonly artifacts: ArtifactStore,
    private readonly capacity: number,
  ) {}

  /** A task gets its earlier slot if that is free, since CLIs file their conversations by working folder. */
  take(subject: string): Slot {
    const earlier = [...this.slots.values()].find((slot) => !slot.isTaken && slot.subject === subject);
    let number = earlier?.number ?? 1;
    while (this.slots.get(number)?.isTaken) number += 1;
    const slot = this.takeNumber(number);
    slot.subject = subject;
    return slot;
  }

  takeNumber(number: number): Slot {
    const slot = this.slotNumber(number);
    slot.isTaken = true;
    return slot;
  }

  async release(slot: Slot): Promise<void> {
    await slot.release();
    this.prepareSpares();
  }

  /** Keeps a worktree ready for this agent's successor, until the function that it returns is called. */
  expectSuccessor(order: WorkOrder): () => void {
    this.atWork.add(order);
    this.prepareSpares();
    return () => this.atWork.delete(order);
  }

  /** Checks the commit out in the slots that the next jobs will take. One at a time, since no job waits for them yet. */
  prepare(commit: string, count: number, lastNumber = count): void {
    for (let number = 1, left = count; left > 0 && number <= Math.min(lastNumber, this.capacity); number += 1) {
      const slot = this.slotNumber(number);
      if (slot.isTaken) continue;
      left -= 1;
      this.preparing = this.preparing.then(() => slot.prepare(commit));
    }
  }

  /** It adds none beyond two for each agent: a slot whose work is being checked will soon be free. */
  private prepareSpares(): void {
    const newest = [...this.atWork].at(-1);
    const { size } = this.atWork;
    if (newest) this.prepare(newest.base, Math.min(size, newest.waiting), Math.max(this.slots.size, 2 * size));
  }

  private slotNumber(number: number): Slot {
    const slot = this.slots.get(number) ?? new Slot(number, this.home, this.source, this.artifacts);
    this.slots.set(number, slot);
    return slot;
  }
}
