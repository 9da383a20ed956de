import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { rmSync } from 'node:fs';
import { type ArtifactStore, isDiskFull } from '@crewbus/artifacts';
import { type FinalReport, type Heartbeat, messageOf, type Order, SUBJECTS } from '@crewbus/protocol';
import type { Bus } from '../bus.ts';
import { decode } from '../codec.ts';
import type { Logger } from './logger.ts';

interface HeldJob {
  readonly runId: string;
  readonly stop: AbortController;
  readonly beatEveryMs: number;
  report?: FinalReport;
  /** Undefined while the report is being sent. */
  sentAtMs?: number;
}

const BEAT_EVERY_MS = 1000;
const REPEAT_REPORT_AFTER_MS = 2000;
const DRAIN_MS = 8000;
const CLEAR_EVERY_MS = 10 * 60_000;
const REMEMBERED_LEASES = 10_000;

/**
 * The runner's and the merger's side of a lease. Each heartbeat lists the jobs in hand, and the planner answers which
 * are revoked and which are settled. A report is repeated until it is settled, so losing any message loses no work.
 */
export class JobHolder {
  readonly instance = randomUUID().slice(0, 8);
  private readonly held = new Map<string, HeldJob>();
  private readonly finished = new Set<string>();
  private readonly changes = new EventEmitter();
  private timer: NodeJS.Timeout | undefined;
  private phase: 'working' | 'finishing' | 'stopping' = 'working';

  constructor(
    private readonly bus: Bus,
    private readonly self: Omit<Heartbeat, 'instance' | 'jobs'>,
    private readonly logger: Logger,
    private readonly onSettled: (lease: string) => void = () => {},
  ) {}

  start(): void {
    this.bus.serve(SUBJECTS.rollCall, ['roll_call'], () => void this.beat());
    this.bus.onReconnect(() => this.beat());
    void this.beat();
  }

  /** With no job in hand, a service's store is only a cache of what the log has, and would grow for ever. */
  clearWhenIdle({ folder }: ArtifactStore): void {
    const clear = (): unknown => this.held.size === 0 && rmSync(folder, { recursive: true, force: true });
    setInterval(clear, CLEAR_EVERY_MS).unref();
  }

  /** A lease that was seen before starts nothing. `perform` gives null for a job that it dropped unfinished. */
  take(order: Order, perform: (signal: AbortSignal) => Promise<FinalReport | null>): void {
    const { lease, run_id: runId } = order.context;
    if (this.phase === 'stopping' || this.held.has(lease) || this.finished.has(lease)) return;
    const leaseMs = 'lease_seconds' in order.payload ? order.payload.lease_seconds * 1000 : Infinity;
    const job: HeldJob = { runId, stop: new AbortController(), beatEveryMs: Math.min(BEAT_EVERY_MS, leaseMs / 4) };
    this.held.set(lease, job);
    if (job.beatEveryMs < BEAT_EVERY_MS) void this.beat();
    this.logger.info({ ...order.context, type: order.type }, 'job taken');
    void perform(job.stop.signal).then((report) => (report ? this.deliver(job, report) : this.forget(lease)));
  }

  /** For a report that an earlier start of this service left undelivered. */
  adopt(report: FinalReport): void {
    const job: HeldJob = { runId: report.context.run_id, stop: new AbortController(), beatEveryMs: BEAT_EVERY_MS };
    this.held.set(report.context.lease, job);
    void this.deliver(job, report);
  }

  /** Asks for no more jobs, and waits for those in hand. It still takes one that was assigned a moment ago. */
  async finish(until: AbortSignal): Promise<void> {
    this.phase = 'finishing';
    this.logger.info({ jobs: this.held.size }, 'draining');
    await this.beat();
    while (this.held.size > 0 && !until.aborted) await once(this.changes, 'change', { signal: until }).catch(() => {});
  }

  /** Stops every job, and gives the reports a bounded time to reach the log. Any that don't are salvaged later. */
  async drain(): Promise<void> {
    this.phase = 'stopping';
    void this.beat();
    for (const { stop } of this.held.values()) stop.abort();
    const signal = AbortSignal.timeout(DRAIN_MS);
    const hurry = setInterval(() => this.beat(), 50);
    while (this.held.size > 0 && this.bus.isConnected && !signal.aborted) {
      await once(this.changes, 'change', { signal }).catch(() => {});
    }
    clearInterval(hurry);
    if (this.bus.isConnected) await this.beat(true);
    clearTimeout(this.timer);
  }

  private async deliver(job: HeldJob, report: FinalReport): Promise<void> {
    job.report = report;
    job.sentAtMs = undefined;
    try {
      await this.bus.send(report);
    } catch (error) {
      if (isDiskFull(error)) throw error;
      this.logger.warn(report.context, `the report will be sent again: ${messageOf(error)}`);
    }
    job.sentAtMs = performance.now();
  }

  private async beat(farewell?: true): Promise<void> {
    clearTimeout(this.timer);
    if (!this.bus.isOpen()) return;
    const everyMs = Math.min(BEAT_EVERY_MS, ...[...this.held.values()].map(({ beatEveryMs }) => beatEveryMs));
    this.timer = setTimeout(() => this.beat(), everyMs);
    const jobs = [...this.held].map(([lease, { runId }]) => ({ run_id: runId, lease }));
    const slots = this.phase === 'working' ? this.self.slots : 0;
    const payload = { ...this.self, instance: this.instance, slots, jobs, farewell };
    const context = { sender: this.self.name };
    await this.bus.request({ v: 1, id: randomUUID(), type: 'heartbeat', context, payload }, 2 * BEAT_EVERY_MS).then(
      (text) => this.onReply(text),
      // With the planner away, the work goes on: it gives every lease a new period when it is back.
      () => this.changes.emit('change'),
    );
  }

  private onReply(text: string): void {
    const decoded = decode(text, ['heartbeat_reply']);
    if ('fault' in decoded) {
      this.logger.warn(`a heartbeat's reply was set aside: ${decoded.fault}`);
      return;
    }
    const { revoked, settled } = decoded.message.payload;
    for (const lease of [...revoked, ...settled]) this.held.get(lease)?.stop.abort();
    for (const lease of settled) if (this.held.get(lease)?.report) this.settle(lease);
    for (const job of this.held.values()) {
      const isOverdue = job.sentAtMs !== undefined && performance.now() - job.sentAtMs > REPEAT_REPORT_AFTER_MS;
      if (job.report && isOverdue) void this.deliver(job, job.report);
    }
  }

  private settle(lease: string): void {
    this.finished.add(lease);
    const [oldest] = this.finished;
    if (oldest && this.finished.size > REMEMBERED_LEASES) this.finished.delete(oldest);
    this.onSettled(lease);
    this.forget(lease);
  }

  private forget(lease: string): void {
    this.held.delete(lease);
    this.changes.emit('change');
  }
}
