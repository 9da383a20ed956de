import { setImmediate as turn } from 'node:timers/promises';
import { DamagedLogError, LogReader } from '@crewbus/event-log';
import { evolve, type RunState, type Summary, summaryOf } from '@crewbus/run-state';
import { HttpError } from './http-error.ts';

export type ListedRun =
  | (Summary & { readonly mode: string; readonly started_at: string; readonly last_seq: number })
  | { readonly run_id: string; readonly error: string };

const STATES_KEPT = 32;
/** The planner shares this thread, and its leases and heartbeats can't wait for a long fold. */
const EVENTS_A_TURN = 500;

/** The runs of a state folder, each folded only as far as it has news. */
export class RunViews {
  private reader: LogReader | null = null;
  private readonly states = new Map<string, RunState>();
  private readonly listed = new Map<string, ListedRun>();

  constructor(private readonly folder: string) {}

  /** Null until a planner has made one. */
  get log(): LogReader | null {
    this.reader ??= LogReader.open(this.folder);
    return this.reader;
  }

  /** Checks the run's chain on the way. */
  async state(runId: string): Promise<RunState> {
    let state = this.states.get(runId);
    let count = 0;
    for (const event of this.log?.events(runId, state?.lastSeq) ?? []) {
      state = evolve(state, event);
      count += 1;
      if (count % EVENTS_A_TURN === 0) await turn();
    }
    if (!state) throw noSuchRun(runId);
    this.states.delete(runId);
    this.states.set(runId, state);
    const [leastRecent] = this.states.keys();
    if (leastRecent && this.states.size > STATES_KEPT) this.states.delete(leastRecent);
    return state;
  }

  /** The log, if it has this run. */
  logWith(runId: string): LogReader {
    if (!this.log?.runIds().includes(runId)) throw noSuchRun(runId);
    return this.log;
  }

  /** The latest first. One damaged run doesn't hide the others. */
  async list(offset = 0, limit = Number.POSITIVE_INFINITY): Promise<ListedRun[]> {
    const runs: ListedRun[] = [];
    for (const runId of (this.log?.runIds() ?? []).reverse().slice(offset, offset + limit)) {
      const known = this.listed.get(runId);
      const isCurrent = known && 'last_seq' in known && this.log?.rows(runId, known.last_seq).next().done;
      runs.push(isCurrent ? known : await this.listing(runId));
    }
    return runs;
  }

  close(): void {
    this.reader?.close();
  }

  private async listing(runId: string): Promise<ListedRun> {
    await turn();
    try {
      const state = await this.state(runId);
      const { mode, at } = state.request;
      const run = { ...summaryOf(state), mode, started_at: at, last_seq: state.lastSeq };
      this.listed.set(runId, run);
      return run;
    } catch (error) {
      if (error instanceof DamagedLogError) return { run_id: runId, error: error.message };
      throw error;
    }
  }
}

function noSuchRun(runId: string): HttpError {
  return new HttpError(404, `there is no run "${runId}"; GET /api/runs lists them`);
}
