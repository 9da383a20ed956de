import type { EventOf, EventType, RunEvent } from '@crewbus/protocol';
import { type Attempt, awaitsPlanApproval, evolve, hasEnded, type RunState } from '@crewbus/run-state';
import { attemptSamples, voteSamples } from './attempts.ts';
import { JobLedger } from './jobs.ts';
import {
  type Credit,
  coveredMs,
  groupBy,
  type JobSample,
  type Samples,
  sum,
  type TaskSample,
  type VoteSample,
} from './samples.ts';

const NOBODY: Credit = { agent: null, model: null };

const INTERVENTIONS: readonly EventType[] = [
  'plan_approved',
  'plan_rejected',
  'change_approved',
  'change_rejected',
  'review_reopened',
  'question_answered',
  'task_retried',
  'task_skipped',
  'contract_ruled',
];

/** One run, boiled down to what its metrics need. It is small, so the events of many runs need not be held at once. */
export interface MeasuredRun extends Samples {
  readonly request: Pick<EventOf<'run_requested'>, 'run_id' | 'at' | 'goal' | 'mode'>;
  readonly status: RunState['status'];
  /** The branch that it started from, and lands on. */
  readonly baseBranch: string | null;
  readonly votes: readonly VoteSample[];
  readonly landings: readonly EventOf<'run_landed'>[];
  readonly wallMs: number;
  readonly inTurnMs: number;
  readonly waitedMs: number;
}

/** What the events tell and the final state doesn't. */
interface History {
  readonly jobs: JobLedger;
  readonly merges: Map<string, 'clean' | 'conflict'>;
  readonly doneAt: Map<string, string>;
  /** For each decision of a person, the attempt that it was about. */
  readonly decidedOn: (Attempt | undefined)[];
  readonly landings: EventOf<'run_landed'>[];
  readonly tasksWaiting: Set<string>;
  waitedMs: number;
}

/** `events` are those of one run, from its first. Any first part of them gives the metrics as they were then. */
export function measureRun(events: Iterable<RunEvent>): MeasuredRun {
  const history: History = {
    jobs: new JobLedger(),
    merges: new Map(),
    doneAt: new Map(),
    decidedOn: [],
    landings: [],
    tasksWaiting: new Set(),
    waitedMs: 0,
  };
  let state: RunState | undefined;
  for (const event of events) {
    const next = evolve(state, event);
    if (state) noteWaiting(history, event, state, next);
    if (state) noteOutcome(history, event, state);
    history.jobs.note(event, next);
    state = next;
  }
  if (!state) throw new Error('a run with no events has no metrics');
  return measured(state, history);
}

function noteWaiting(history: History, event: RunEvent, before: RunState, after: RunState): void {
  const { tasksWaiting } = history;
  const waited = before.status === 'waiting' || awaitsPlanApproval(before) || tasksWaiting.size > 0;
  if (waited && !hasEnded(before)) history.waitedMs += Math.max(0, Date.parse(event.at) - Date.parse(before.lastAt));

  if (!('task' in event) || event.task === null) return;
  if (after.tasks.get(event.task)?.blocked?.waitsFor === 'person') tasksWaiting.add(event.task);
  else tasksWaiting.delete(event.task);
}

function noteOutcome(history: History, event: RunEvent, before: RunState): void {
  const task = 'task' in event && event.task !== null ? before.tasks.get(event.task) : undefined;
  const attempt = task?.attempts.at(-1);
  const isAutomatic = event.type === 'contract_ruled' && ['orchestrator', 'planner'].includes(event.by);
  if (INTERVENTIONS.includes(event.type) && !isAutomatic) history.decidedOn.push(attempt);
  if (event.type === 'run_landed') history.landings.push(event);
  if (event.type === 'task_done') history.doneAt.set(event.task, event.at);

  if (!attempt?.change || task?.phase !== 'APPROVED') return;
  if (event.type === 'task_done') history.merges.set(attempt.lease, 'clean');
  if (event.type === 'task_sent_back' || event.type === 'task_blocked') {
    history.merges.set(attempt.lease, event.setback.cause === 'conflict' ? 'conflict' : 'clean');
  }
}

function measured(state: RunState, history: History): MeasuredRun {
  const { run_id, at, goal, mode } = state.request;
  const jobs = history.jobs.samples();
  const byLease = new Map(jobs.map((job) => [job.lease, job]));
  const byTask = groupBy(jobs, (job) => job.task);
  const creditOf = (attempt: Attempt | undefined): Credit => {
    const { agent, model } = (attempt && byLease.get(attempt.lease)) ?? NOBODY;
    return { agent, model };
  };

  const everyTask = [...state.tasks.values()].sort((one, other) => one.position - other.position);
  const tasks = mode === 'work' ? everyTask : [];
  const attempts = everyTask.flatMap((task) => task.attempts);
  return {
    request: { run_id, at, goal, mode },
    status: state.status,
    baseBranch: state.base?.branch ?? null,
    jobs,
    attempts: tasks.flatMap((task) => attemptSamples(state, task, creditOf, history.merges)),
    tasks: tasks.map(({ definition: { id }, attempts, resolution, commit }): TaskSample => {
      const doneAt = history.doneAt.get(id);
      return {
        ...creditOf(attempts.at(-1)),
        run: run_id,
        id,
        isFinished: resolution === 'finished',
        landed: commit && doneAt ? { commit, at: doneAt, leadMs: Date.parse(doneAt) - Date.parse(at) } : null,
        agentMs: sum(byTask.get(id) ?? [], (job) => job.agentMs),
      };
    }),
    interventions: history.decidedOn.map(creditOf),
    votes: attempts.flatMap(voteSamples),
    landings: history.landings,
    wallMs: coveredMs(jobs),
    inTurnMs: inTurnMs(jobs, attempts, history),
    waitedMs: history.waitedMs,
  };
}

/** Work in turn meets no conflicts and verifies no batches side by side, so neither may add to the gain. */
function inTurnMs(jobs: readonly JobSample[], attempts: readonly Attempt[], { merges }: History): number {
  const conflicted = attempts.filter(({ lease }) => merges.get(lease) === 'conflict');
  const wasted = new Set(conflicted.flatMap((attempt) => [attempt, ...attempt.reviews]).map(({ lease }) => lease));
  const agents = jobs.filter(({ kind, lease }) => kind !== 'merger' && !wasted.has(lease));
  return sum(agents, (job) => job.endMs - job.startMs) + coveredMs(jobs.filter(({ kind }) => kind === 'merger'));
}
