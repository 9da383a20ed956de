import type { MessageOf, Usage } from '@crewbus/protocol';
import type { Job } from '../jobs/job.ts';
import { agentEndedMessage } from '../jobs/report-messages.ts';

/** An attempt that is over sooner than this gains less from a second worktree than that costs. */
const WORTH_IT_AFTER_MS = 400;

/** Lets the next task's agent start as soon as this one has ended, in a worktree that was made ready meanwhile. */
export class Relay {
  private timer: NodeJS.Timeout | undefined;
  private isWorthIt = false;
  private stopExpecting = (): void => {};
  private agentEnd: { usage: Usage | null } | undefined;

  constructor(private readonly job: Job<MessageOf<'task_assigned'>>) {}

  begin(): void {
    this.job.starts.end(this.job.order.context.lease);
    this.timer = setTimeout(() => {
      this.isWorthIt = true;
      if (this.agentEnd) this.tell(this.agentEnd.usage);
      else this.stopExpecting = this.job.slots.expectSuccessor(this.job.order.payload);
    }, WORTH_IT_AFTER_MS);
  }

  /** Resolves when this attempt may go on. One that no task depends on lets the next agent start first. */
  async handOver(usage: Usage | null): Promise<void> {
    if (this.agentEnd) return;
    this.agentEnd = { usage };
    this.stopExpecting();
    if (!this.isWorthIt) return;
    this.tell(usage);
    if (!this.job.order.payload.awaited) await this.job.starts.giveWay();
  }

  end(): void {
    clearTimeout(this.timer);
    this.stopExpecting();
  }

  /** If it is lost, the attempt's report frees the place. */
  private tell(usage: Usage | null): void {
    this.job.send(agentEndedMessage(this.job.order, usage)).catch(() => {});
  }
}
