import type { Task } from '@crewbus/protocol';
import type { Attempt, Job, RunnerJob, RunState, TaskState } from './state.ts';

export function taskOf(state: RunState, id: string): TaskState {
  const task = state.tasks.get(id);
  if (!task) throw new Error(`run ${state.id} has no task "${id}"`);
  return task;
}

/** In the plan's order, without those that a new plan replaced. */
export function tasksOf(state: RunState): TaskState[] {
  return [...state.tasks.values()]
    .filter((task) => task.resolution !== 'replaced')
    .sort((one, other) => one.position - other.position);
}

export function lastAttempt(task: TaskState): Attempt {
  const attempt = task.attempts.at(-1);
  if (!attempt) throw new Error(`task "${task.definition.id}" has had no attempt`);
  return attempt;
}

/** The attempts that the task's bounds look at. */
export function recentAttempts(task: TaskState): readonly Attempt[] {
  return task.attempts.slice(task.forgiven);
}

export function unmetDependencies(state: RunState, task: TaskState): string[] {
  return task.definition.depends_on.filter((id) => state.tasks.get(id)?.phase !== 'DONE');
}

export function titleOf(task: Task): string {
  return task.title ?? task.id;
}

export function isRunnerJob(job: Job): job is RunnerJob {
  return job.kind === 'work' || job.kind === 'inquiry';
}

export function hasJob(state: RunState, ...kinds: Job['kind'][]): boolean {
  return [...state.jobs.values()].some((job) => kinds.includes(job.kind));
}

export function leaseOfTask(state: RunState, id: string): string | undefined {
  return [...state.jobs].find(([, job]) => job.kind === 'work' && job.task === id)?.[0];
}

export function hasEnded(state: RunState): boolean {
  return state.status !== 'running' && state.status !== 'waiting';
}
