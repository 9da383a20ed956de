import { EventEmitter, once } from 'node:events';

/** A start may include a long setup, which nothing should wait for. */
const GIVE_WAY_MS = 200;

/** The jobs whose agents are about to start. Theirs is the most urgent use of the processor. */
export class Starts {
  private readonly underWay = new Set<string>();
  /** Places that were handed over, and for which no job has come yet. */
  private vacancies = 0;
  private waiting = 0;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  /** `waiting` is the number of tasks that were ready behind this one. */
  begin(lease: string, waiting: number): void {
    this.waiting = waiting;
    this.underWay.add(lease);
    this.vacancies = Math.max(0, this.vacancies - 1);
  }

  end(lease: string): void {
    if (this.underWay.delete(lease) && this.underWay.size + this.vacancies === 0) this.changes.emit('all started');
  }

  /** Resolves once the next agents have started, and at once if the latest order says that none will come. */
  async giveWay(): Promise<void> {
    if (this.vacancies >= this.waiting) return;
    this.vacancies += 1;
    await once(this.changes, 'all started', { signal: AbortSignal.timeout(GIVE_WAY_MS) }).catch(() => {
      this.vacancies = 0;
    });
  }
}
