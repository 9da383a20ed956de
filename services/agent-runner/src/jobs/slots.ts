import { mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import type { ArtifactStore } from '@crewbus/artifacts';
import { removeAll, type UserRepository } from '@crewbus/git';
import type { WorkOrder } from '@crewbus/protocol';
import { Workspace } from '@crewbus/workspace';

/** A place for one job at a time, whose workspace is made on first use and then reused. */
export class Slot {
  isTaken = false;
  /** What it last worked on. */
  subject: string | null = null;
  private readonly folder: string;
  private opened: Workspace | null = null;
  private prepared: Promise<void> | undefined;

  constructor(
    readonly number: number,
    private readonly home: string,
    private readonly source: () => Promise<UserRepository>,
    private readonly artifacts: ArtifactStore,
  ) {
    this.folder = path.join(home, 'slots', String(number));
  }

  /** Does nothing once a job has come. That job meets any fault again, and reports it. */
  prepare(commit: string): Promise<void> {
    if (this.isTaken || this.opened) return Promise.resolve();
    this.prepared = this.open()
      .then((workspace) => workspace.warmUp(commit))
      .catch(() => {});
    return this.prepared;
  }

  async workspace(): Promise<Workspace> {
    await this.prepared;
    return this.open();
  }

  private async open(): Promise<Workspace> {
    this.opened ??= await Workspace.open({
      folder: this.folder,
      source: await this.source(),
      artifacts: this.artifacts,
    });
    return this.opened;
  }

  async release(): Promise<void> {
    await this.opened?.release();
    this.isTaken = false;
  }

  /** Only for a slot that holds nobody's work. The next job makes it anew. */
  discard(): void {
    this.opened = null;
    removeAll(Buffer.from(this.folder));
  }

  /** Moves a worktree whose work couldn't be collected out of the way of the next job. Returns where it is now. */
  async setAside(lease: string): Promise<string> {
    const kept = path.join(this.home, 'uncollected', lease);
    await this.opened?.release();
    mkdirSync(path.dirname(kept), { recursive: true });
    renameSync(this.folder, kept);
    this.opened = null;
    return kept;
  }
}

export class Slots {
  private readonly slots = new Map<number, Slot>();
  private preparing = Promise.resolve();

  constructor(
    private readonly home: string,
    private readonly source: () => Promise<UserRepository>,
    private readonly artifacts: ArtifactStore,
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

  /** One more, while there are fewer spare slots than jobs and than tasks that wait. */
  prepareSpare({ base, waiting }: WorkOrder, capacity: number): void {
    const taken = [...this.slots.values()].filter(({ isTaken }) => isTaken).length;
    this.prepare(base, Math.min(this.slots.size + 1, taken + Math.min(taken, waiting), capacity));
  }

  /** Checks the commit out in new slots, until there are `count`. One at a time, since no job waits for them yet. */
  prepare(commit: string, count: number): void {
    for (let number = 1; this.slots.size < count; number += 1) {
      if (this.slots.has(number)) continue;
      const slot = this.takeNumber(number);
      slot.isTaken = false;
      this.preparing = this.preparing.then(() => slot.prepare(commit));
    }
  }

  takeNumber(number: number): Slot {
    const slot = this.slots.get(number) ?? new Slot(number, this.home, this.source, this.artifacts);
    this.slots.set(number, slot);
    slot.isTaken = true;
    return slot;
  }
}
