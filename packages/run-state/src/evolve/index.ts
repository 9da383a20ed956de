import type { EventOf, EventType, RunEvent } from '@crewbus/protocol';
import type { RunState } from '../state.ts';
import { branchEvolvers } from './branch.ts';
import { planningEvolvers } from './planning.ts';
import { reviewEvolvers } from './reviews.ts';
import { initialState, runEvolvers } from './run.ts';
import { taskEvolvers } from './tasks.ts';

export type Evolvers = { [Type in EventType]: (state: RunState, event: EventOf<Type>) => RunState };

const evolvers: Omit<Evolvers, 'run_requested'> = {
  ...runEvolvers,
  ...planningEvolvers,
  ...taskEvolvers,
  ...reviewEvolvers,
  ...branchEvolvers,
};

/** Applies what happened, and judges nothing: old logs must fold the same under every later `decide`. */
export function evolve(state: RunState | undefined, event: RunEvent): RunState {
  if (event.type === 'run_requested') {
    if (state) throw new Error(`event ${event.seq} starts run ${event.run_id} a second time`);
    return initialState(event);
  }
  if (!state) throw new Error(`event ${event.seq} comes before the start of run ${event.run_id}`);
  const apply = evolvers[event.type] as (state: RunState, event: RunEvent) => RunState;
  return { ...apply(state, event), lastSeq: event.seq, lastAt: event.at };
}

export function fold(events: Iterable<RunEvent>, from?: RunState): RunState | undefined {
  let state = from;
  for (const event of events) state = evolve(state, event);
  return state;
}
