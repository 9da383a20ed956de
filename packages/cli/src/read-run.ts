import { LogReader } from '@crewbus/event-log';
import { fold, type RunState, type TaskState } from '@crewbus/run-state';
import { UsageError } from './exit.ts';
import type { CommonOptions } from './options.ts';
import { stateFolderOf } from './places.ts';

export interface OpenLog {
  readonly folder: string;
  readonly log: LogReader;
}

export interface OpenRun extends OpenLog {
  readonly state: RunState;
}

/** Works with the services up or down. */
export async function openLog(options: CommonOptions): Promise<OpenLog> {
  const folder = await stateFolderOf(options);
  const log = LogReader.open(folder);
  if (!log) throw noRunIn(folder);
  return { folder, log };
}

export async function openRun(options: CommonOptions): Promise<OpenRun> {
  const opened = await openLog(options);
  return { ...opened, state: stateOf(opened.log, chosenRunId(opened, options.run)) };
}

export function stateOf(log: LogReader, runId: string): RunState {
  const state = fold(log.events(runId));
  if (!state) throw new Error(`the log has no events of run ${runId}`);
  return state;
}

/** The run that `--run` names, or else the latest that did more than plan. */
export function chosenRunId({ folder, log }: OpenLog, wanted: string | undefined): string {
  if (wanted === undefined) {
    const latest = log.latestRunId('work') ?? log.latestRunId();
    if (!latest) throw noRunIn(folder);
    return latest;
  }
  const ids = log.runIds();
  const name = wanted.replace(/^crewbus\//, '');
  const [only, ...others] = ids.includes(name) ? [name] : ids.filter((id) => id.includes(name));
  if (!only) throw new UsageError(`there is no run "${wanted}" in ${folder}; "crewbus runs" lists them`);
  if (others.length > 0) throw new UsageError(`"${wanted}" fits ${others.length + 1} runs; give more of the id`);
  return only;
}

export function namedTask(state: RunState, id: string): TaskState {
  const task = state.tasks.get(id);
  if (!task) throw new UsageError(`run ${state.id} has no task "${id}"; "crewbus status" lists its tasks`);
  return task;
}

function noRunIn(folder: string): UsageError {
  return new UsageError(`there is no run yet in ${folder}; start one with: crewbus run "GOAL"`);
}
