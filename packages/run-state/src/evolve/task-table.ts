import type { EventOf, Task } from '@crewbus/protocol';
import { taskOf, unmetDependencies, waitersFor } from '../queries.ts';
import type { Attempt, RunState, TaskPhase, TaskState } from '../state.ts';
import { readyQueueOf, withoutReady, withReady } from './ready-queue.ts';

const DEFAULT_ESTIMATE_SECONDS = 300;
const IN_FLIGHT: readonly TaskPhase[] = ['ASSIGNED', 'IN_PROGRESS', 'REVIEWING', 'APPROVED'];

/** The one way to change a task, which keeps the indexes in step with it. */
export function updateTask(state: RunState, id: string, changes: Partial<TaskState>): RunState {
  const before = taskOf(state, id);
  const task = { ...before, ...changes };
  const next = { ...state, tasks: state.tasks.set(id, task) };
  if (task.phase === before.phase && task.blocked === before.blocked) return next;

  const indexed = indexTask({ ...next, ready: withoutReady(next.ready, before) }, task);
  if (task.phase !== 'DONE') return indexed;
  const finished = { ...indexed, unfinished: indexed.unfinished - 1 };
  return waitersFor(finished, task).reduce((at, dependant) => indexTask(at, taskOf(at, dependant)), finished);
}

export function updateAttempt(state: RunState, id: string, changes: Partial<Attempt>, lease?: string): RunState {
  const { attempts } = taskOf(state, id);
  const target = lease ?? attempts.at(-1)?.lease;
  return updateTask(state, id, {
    attempts: attempts.map((attempt) => (attempt.lease === target ? { ...attempt, ...changes } : attempt)),
  });
}

/** Adds tasks, or gives new definitions to those with the same ids, and works out the graph again. */
export function defineTasks(state: RunState, definitions: readonly Task[], origin: TaskState['origin']): RunState {
  const tasks = state.tasks.withMutations((table) => {
    for (const definition of definitions) {
      const known = table.get(definition.id);
      table.set(definition.id, known ? { ...known, definition } : newTask(definition, table.size, origin));
    }
  });
  const linked = withGraph([...tasks.values()]);
  const next: RunState = {
    ...state,
    tasks: tasks.merge(linked.map((task): [string, TaskState] => [task.definition.id, task])),
    unfinished: linked.filter((task) => task.phase !== 'DONE').length,
  };
  return { ...next, ready: readyQueueOf(linked.filter((task) => isReady(next, task))) };
}

function newTask(definition: Task, position: number, origin: TaskState['origin']): TaskState {
  return {
    definition,
    phase: 'CREATED',
    origin,
    position,
    rank: 0,
    dependants: [],
    attempts: [],
    forgiven: 0,
    blocked: null,
    guidance: [],
    acceptedContracts: [],
    handedIn: null,
    approval: null,
    doneSeq: null,
    commit: null,
    resolution: null,
  };
}

type Assignment = Pick<EventOf<'task_assigned'>, 'attempt' | 'lease' | 'agent' | 'base' | 'at' | 'seq'>;

export function newAttempt({ attempt, lease, agent, base, at, seq }: Assignment): Attempt {
  return {
    number: attempt,
    lease,
    agent,
    base,
    assignedAt: at,
    assignedSeq: seq,
    endedAt: null,
    counted: true,
    brief: null,
    prompt: null,
    outcome: null,
    change: null,
    handOff: null,
    checks: [],
    mergeChecks: [],
    transcript: null,
    usage: null,
    conversation: null,
    setback: null,
    concerns: [],
    reviews: [],
    votes: [],
    conclusion: null,
    heldFor: [],
    signOff: null,
  };
}

function withGraph(tasks: TaskState[]): TaskState[] {
  const nodes = new Map(
    tasks.map((task) => [task.definition.id, { task, dependants: [] as string[], open: 0, rank: 0 }]),
  );
  for (const { definition } of tasks) {
    for (const id of definition.depends_on) {
      const node = nodes.get(id);
      if (node) node.open = node.dependants.push(definition.id);
    }
  }
  // From the last tasks backwards, with a queue, since a chain may be too long to recurse along.
  const queue = [...nodes.values()].filter((node) => node.open === 0);
  for (const node of queue) {
    node.rank += node.task.definition.estimate_seconds ?? DEFAULT_ESTIMATE_SECONDS;
    for (const id of node.task.definition.depends_on) {
      const dependency = nodes.get(id);
      if (!dependency) continue;
      dependency.rank = Math.max(dependency.rank, node.rank);
      if (--dependency.open === 0) queue.push(dependency);
    }
  }
  return [...nodes.values()].map(({ task, dependants, rank }) => ({ ...task, dependants, rank }));
}

function indexTask(state: RunState, task: TaskState): RunState {
  const { id } = task.definition;
  return {
    ...state,
    ready: isReady(state, task) ? withReady(state.ready, task) : state.ready,
    claims: withMember(state.claims, id, IN_FLIGHT.includes(task.phase) && !task.blocked),
    mergeQueue: withMember(state.mergeQueue, id, task.phase === 'APPROVED'),
  };
}

function isReady(state: RunState, task: TaskState): boolean {
  const needsAgent = task.phase === 'CREATED' || task.phase === 'CHANGES_REQUIRED';
  return needsAgent && unmetDependencies(state, task).length === 0;
}

function withMember(list: readonly string[], id: string, belongs: boolean): readonly string[] {
  const at = list.indexOf(id);
  if (belongs === at >= 0) return list;
  return belongs ? [...list, id] : list.toSpliced(at, 1);
}
