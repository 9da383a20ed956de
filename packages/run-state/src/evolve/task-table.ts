import type { Task } from '@crewbus/protocol';
import { taskOf, unmetDependencies, waitersFor } from '../queries.ts';
import type { Attempt, RunState, TaskPhase, TaskState } from '../state.ts';

const DEFAULT_ESTIMATE_SECONDS = 300;
const IN_FLIGHT: readonly TaskPhase[] = ['ASSIGNED', 'IN_PROGRESS', 'REVIEWING', 'APPROVED'];

/** The one way to change a task, which keeps the indexes in step with it. */
export function updateTask(state: RunState, id: string, changes: Partial<TaskState>): RunState {
  const before = taskOf(state, id);
  const task = { ...before, ...changes };
  const next = { ...state, tasks: state.tasks.set(id, task) };
  if (task.phase === before.phase) return next;

  const indexed = indexTask(next, task);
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
  const ready = linked.filter((task) => isReady(next, task)).sort(byUrgency);
  return { ...next, ready: ready.map((task) => task.definition.id) };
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
    approvalSeq: null,
    doneSeq: null,
    commit: null,
    resolution: null,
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
  const readyPlace = (): number => state.ready.findIndex((other) => byUrgency(task, taskOf(state, other)) < 0);
  return {
    ...state,
    ready: withMember(state.ready, id, isReady(state, task), readyPlace),
    claims: withMember(state.claims, id, IN_FLIGHT.includes(task.phase)),
    mergeQueue: withMember(state.mergeQueue, id, task.phase === 'APPROVED'),
  };
}

function isReady(state: RunState, task: TaskState): boolean {
  const needsAgent = task.phase === 'CREATED' || task.phase === 'CHANGES_REQUIRED';
  return needsAgent && unmetDependencies(state, task).length === 0;
}

// Rework goes first, since other work on its files would set it back again. Then the longest chain, since the run can't end before it does.
function byUrgency(one: TaskState, other: TaskState): number {
  const rework = Number(other.phase === 'CHANGES_REQUIRED') - Number(one.phase === 'CHANGES_REQUIRED');
  return rework || other.rank - one.rank || one.position - other.position;
}

function withMember(list: readonly string[], id: string, belongs: boolean, place?: () => number): readonly string[] {
  const at = list.indexOf(id);
  if (belongs === at >= 0) return list;
  if (!belongs) return list.toSpliced(at, 1);
  const before = place?.() ?? -1;
  return list.toSpliced(before < 0 ? list.length : before, 0, id);
}
