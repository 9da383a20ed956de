import type { Answer, Decision, Intake, Origin, RunnerView, Submission } from '@crewbus/protocol';

export interface HttpAddress {
  readonly host: string;
  /** Zero for any free port. */
  readonly port: number;
  readonly token: string;
  /** The names under which it may be reached, beyond localhost and IP addresses. */
  readonly allowHosts: readonly string[];
}

/** All that the API can't read from the state folder. A request gets no answer from a planner that is stopping. */
export interface LivePlanner {
  readonly intake: Intake | null;
  isReady(): boolean;
  submit(origin: Origin, submission: Submission): Promise<Answer | undefined>;
  decide(origin: Origin, runId: string, decision: Decision): Promise<Answer | undefined>;
  runners(): RunnerView[];
  output(runId: string, lease: string, offset: number): Promise<Buffer>;
}

export interface HttpOptions extends HttpAddress {
  readonly folder: string;
  /** With none, the API only reads. */
  readonly planner: LivePlanner | null;
  readonly onFault: (error: unknown) => void;
}
