import type { EventOf, EventType } from '@crewbus/protocol';
import type { Job, RunState, TaskState } from '../state.ts';

type Writable<Type> = { -readonly [Key in keyof Type]: Type[Key] };

/**
 * The copy of a state that `fold` works on. Its `tasks`, `claims` and `jobs` are its own, and are changed in place. All
 * else that it holds is shared with earlier states, and so is only ever replaced.
 */
export interface Draft extends Writable<RunState> {
  claims: TaskState[];
  jobs: Map<string, Job>;
}

export type Evolvers = { [Type in EventType]: (state: Draft, event: EventOf<Type>) => void };

export function draftOf(state: RunState): Draft {
  return { ...state, tasks: state.tasks.asMutable(), claims: state.claims.slice(), jobs: new Map(state.jobs) };
}

export function finished(draft: Draft): RunState {
  draft.tasks = draft.tasks.asImmutable();
  return draft;
}
