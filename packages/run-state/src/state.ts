import type {
  Artifact,
  AttemptOutcome,
  BaseCheck,
  Change,
  CheckRun,
  Contract,
  Conversation,
  EventOf,
  HandOff,
  Inquiry,
  LandingCommit,
  Move,
  Place,
  Role,
  Setback,
  Task,
  Team,
  Usage,
} from '@crewbus/protocol';
import type { Map as PersistentMap } from 'immutable';

export type TaskPhase =
  'CREATED' | 'ASSIGNED' | 'IN_PROGRESS' | 'REVIEWING' | 'CHANGES_REQUIRED' | 'APPROVED' | 'DONE' | 'BLOCKED';

export type RunStatus = 'running' | 'waiting' | 'done' | 'failed' | 'cancelled';

export interface Attempt {
  readonly number: number;
  readonly lease: string;
  readonly agent: string;
  readonly base: string;
  readonly assignedAt: string;
  readonly assignedSeq: number;
  readonly endedAt: string | null;
  /** False for one that isn't held against the task, such as one lost to a crash. */
  readonly counted: boolean;
  readonly brief: Artifact | null;
  readonly prompt: Artifact | null;
  readonly outcome: AttemptOutcome | null;
  readonly change: Change | null;
  readonly handOff: HandOff | null;
  readonly checks: readonly CheckRun[];
  /** Those that the merger ran on the merged tree. */
  readonly mergeChecks: readonly CheckRun[];
  readonly transcript: Artifact | null;
  readonly usage: Usage | null;
  readonly conversation: Conversation | null;
  readonly setback: Setback | null;
}

export interface TaskState {
  readonly definition: Task;
  readonly phase: TaskPhase;
  readonly origin: 'plan' | 'fix' | 'follow_up';
  /** Its place in the plan. */
  readonly position: number;
  /** The estimated seconds from its start to the end of the longest chain that depends on it. */
  readonly rank: number;
  readonly dependants: readonly string[];
  readonly attempts: readonly Attempt[];
  /** How many attempts came before it was last given a fresh allowance. Its bounds look only at later ones. */
  readonly forgiven: number;
  readonly blocked: { readonly reason: string; readonly waitsFor: 'person' | 'orchestrator' } | null;
  readonly guidance: readonly string[];
  /** Texts that were accepted at its request, and that land with it. */
  readonly acceptedContracts: readonly Contract[];
  readonly handedIn: Change | null;
  readonly approvalSeq: number | null;
  readonly doneSeq: number | null;
  readonly commit: string | null;
  readonly resolution: 'finished' | 'skipped' | 'replaced' | null;
}

export type RunnerJob =
  | { readonly kind: 'work'; readonly place: Place; readonly task: string }
  | { readonly kind: 'inquiry'; readonly place: Place; readonly inquiry: Inquiry; readonly agent: string };

export type MergerJob =
  | { readonly kind: 'base' }
  | { readonly kind: 'merge'; readonly onto: string; readonly tasks: readonly string[]; readonly at: string }
  | { readonly kind: 'move'; readonly move: Move }
  | { readonly kind: 'land'; readonly squash: boolean; readonly head: string; readonly at: string }
  | { readonly kind: 'land_move'; readonly move: Move; readonly head: string | null };

export type Job = RunnerJob | MergerJob;

export interface OpenInquiry {
  readonly inquiry: Inquiry;
  /** How often the orchestrator has been asked in vain. */
  readonly rejections: number;
  readonly rejected: { readonly answer: string; readonly faults: string[] } | null;
  /** How often its job ended for a reason that isn't the orchestrator's. */
  readonly mishaps: number;
  /** When its jobs met a rate limit. */
  readonly limitedAt: readonly string[];
}

export interface Spending {
  readonly usd: number;
  readonly tokens: number;
  readonly pricedJobs: number;
  readonly unpricedJobs: number;
}

/** `head` is the tip of the run's branch that was to land. */
export type Landing =
  | { readonly kind: 'open' }
  | { readonly kind: 'landed'; readonly branch: string; readonly commit: string; readonly head: string | null }
  | { readonly kind: 'refused'; readonly reason: string; readonly detail: string; readonly head: string | null };

/** All that is known of one run. It is a fold of `evolve` over the run's events, and is never changed in place. */
export interface RunState {
  readonly id: string;
  readonly request: EventOf<'run_requested'>;
  readonly team: Team;
  readonly supervisor: string | null;
  readonly status: RunStatus;
  readonly reason: string | null;
  readonly paused: 'interrupted' | 'fault' | null;
  readonly lastSeq: number;
  readonly lastAt: string;

  readonly base: BaseCheck | null;
  /** The tip of the run's branch, once that exists. */
  readonly head: string | null;
  /** Verified and logged, but the branch isn't there yet. */
  readonly pendingMove: { readonly move: Move; readonly commits: readonly LandingCommit[] } | null;
  readonly landing: Landing | null;

  readonly plan: EventOf<'plan_accepted'> | null;
  readonly roles: readonly Role[];
  readonly contractsPending: boolean;
  readonly inquiries: readonly OpenInquiry[];
  readonly replans: number;

  readonly tasks: PersistentMap<string, TaskState>;
  // The next four are indexes of `tasks`, so that no rule has to scan them all.
  readonly unfinished: number;
  /** Tasks that need an agent and whose dependencies are DONE, the most urgent first. */
  readonly ready: readonly string[];
  /** Tasks in flight, from ASSIGNED to APPROVED, which keep others off their files. */
  readonly claims: readonly string[];
  readonly mergeQueue: readonly string[];

  /** Open jobs by lease, oldest first. */
  readonly jobs: ReadonlyMap<string, Job>;
  /** Leases that ended with no report, by the task they were for. What they left may still arrive. */
  readonly unreported: PersistentMap<string, string | null>;
  readonly holds: ReadonlyMap<string, EventOf<'program_held'>>;
  readonly spending: Spending;
  readonly lessons: readonly string[];
}
