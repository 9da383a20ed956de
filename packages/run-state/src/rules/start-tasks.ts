import { type Agent, agentFor, type Fact, globsOverlap, type Place, type Task } from '@crewbus/protocol';
import type { AvailableRunner, Context } from '../context.ts';
import { isRunnerJob, taskOf } from '../queries.ts';
import type { RunState, TaskState } from '../state.ts';
import { standIn, willBeFree } from './program-holds.ts';
import { timesMet } from './setbacks.ts';
import { spentBudget } from './spending.ts';

/**
 * A task starts when its dependencies are DONE (it is then in `state.ready`), no task in flight overlaps its files,
 * fewer than `max_concurrency` agents are running, its agent can work, and the budget isn't spent.
 */
export function startTasks(state: RunState, context: Context): Fact[] {
  const { head } = state;
  if (head === null || state.contractsPending || spentBudget(state)) return [];

  const facts: Fact[] = [];
  const slots = new Slots(state, context.runners);
  const inFlight = state.claims.map((id) => taskOf(state, id));
  if (inFlight.some(mustRunAlone)) return [];

  for (const id of state.ready) {
    if (slots.areFull()) break;
    const task = taskOf(state, id);
    if (overlapping(task, inFlight)) continue;
    const preferred = agentFor(task.definition, state.team);
    const agent = standIn(state, preferred);
    const isSalvaging = context.lingering.has(task.attempts.at(-1)?.lease ?? '');
    const alone = mustRunAlone(task);
    if (agent && alone && state.claims.length + facts.length > 0) break;
    const place = agent && !isSalvaging ? slots.take(agent) : undefined;
    if (!agent || !place) {
      // Rework keeps others off its files through a short wait, but not while it waits for a person.
      if (task.phase === 'CHANGES_REQUIRED' && willBeFree(state, preferred)) inFlight.push(task);
      continue;
    }

    const attempt = task.attempts.length + 1;
    facts.push({
      type: 'task_assigned',
      task: id,
      lease: context.newLease(),
      ...place,
      attempt,
      agent: agent.name,
      base: head,
    });
    inFlight.push(task);
    if (alone) break;
  }
  return facts;
}

export function overlapping(task: TaskState, inFlight: readonly TaskState[]): TaskState | undefined {
  const { definition } = task;
  return inFlight.find((other) => other.definition.id !== definition.id && filesOverlap(definition, other.definition));
}

function filesOverlap(one: Task, other: Task): boolean {
  if (one.files && other.files) return globsOverlap(one.files, other.files);
  return one.files?.length !== 0 && other.files?.length !== 0;
}

// Alone, a task that takes its runner down takes no other task with it, and one that keeps conflicting gets through.
function mustRunAlone(task: TaskState): boolean {
  return timesMet(task, 'crash') >= 2 || timesMet(task, 'conflict') >= 3;
}

/** The room that a run has for more agents, on the runners that are up. */
export class Slots {
  private room: number;
  private readonly runners: { runner: AvailableRunner; free: number }[];

  constructor(state: RunState, runners: readonly AvailableRunner[]) {
    this.room = state.team.max_concurrency - [...state.jobs.values()].filter(isRunnerJob).length;
    this.runners = runners.map((runner) => ({ runner, free: runner.freeSlots }));
  }

  areFull(): boolean {
    return this.room <= 0 || this.runners.every(({ free }) => free <= 0);
  }

  take({ program }: Agent): Place | undefined {
    if (this.areFull()) return undefined;
    const able = this.runners.filter(({ runner }) => program.kind !== 'cli' || runner.clis.includes(program.cli));
    // Where no runner has the CLI, any of them reports that, and the task falls back or blocks instead of hanging.
    const [best] = (able.length > 0 ? able : this.runners).toSorted((one, other) => other.free - one.free);
    if (!best || best.free <= 0) return undefined;
    best.free -= 1;
    this.room -= 1;
    return { runner: best.runner.runner, instance: best.runner.instance };
  }
}
