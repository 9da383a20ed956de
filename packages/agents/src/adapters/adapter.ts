import type { Tokens } from '@crewbus/protocol';
import type { AgentJob } from '../run/agent-job.ts';

/** What went wrong, with the HTTP status and the wait where the CLI gives them. */
export interface Fault {
  message: string;
  status?: number | null;
  retryAfterSeconds?: number | null;
}

/** What a line of a CLI's output means. */
export type Sign =
  | { kind: 'started'; conversationId?: string; model?: string }
  | { kind: 'message'; text: string }
  /** Part of a message. */
  | { kind: 'fragment'; text: string }
  | { kind: 'tool_call'; name: string; input: unknown }
  | { kind: 'tool_result'; text: string }
  /** One request to the model. A later sign with the same id replaces it. */
  | { kind: 'step'; id: string; tokens: Tokens; costUsd?: number }
  /** The CLI's own sums, which take the place of the steps. */
  | { kind: 'totals'; tokens?: Tokens; costUsd?: number }
  | { kind: 'notice'; text: string }
  /** When a plan's exhausted allowance comes back. */
  | { kind: 'limit'; resetsInSeconds: number }
  | ({ kind: 'retrying' } & Fault)
  | ({ kind: 'failed' } & Fault)
  /** Without `text`, the last message is the answer. */
  | { kind: 'finished'; text?: string };

export interface Invocation {
  args: string[];
  env?: Record<string, string>;
}

/** All that Crewbus knows about one agent CLI. */
export interface Adapter {
  installHint: string;
  loginHint: string;
  /** The variables that it reads. A name may end in `*`. */
  variables(env: NodeJS.ProcessEnv): string[];
  /** API keys that it prefers to a subscription login. */
  meteredKeys: string[];
  /** The totals that count from the start of the conversation, not of the run. */
  cumulative: ('cost' | 'tokens')[];
  /** The prompt goes to standard input. Files that the CLI needs go in `job.scratchDir`. */
  invoke(job: AgentJob): Invocation;
  /** Reads a line of JSON on standard output. */
  readEvent?(event: unknown): Sign[];
  /** Reads any other line, on either stream. */
  readText?(line: string): Sign[];
}

/** A flag with its value, or nothing without one. Joined, so that the value can't pass for a flag. */
export function option(flag: string, value: string | undefined): string[] {
  return value === undefined ? [] : [`${flag}=${value}`];
}
