import type { RunEvent } from '@crewbus/protocol';
import type { RunState } from '@crewbus/run-state';

/**
 * Sees a run's events in order, each with the state before it, and says what is wrong with the first that breaks its
 * promise. The answer completes "event N …". A check is made anew for each run, so it may remember what it has seen.
 */
export type PromiseCheck = (event: RunEvent, before: RunState) => string | undefined;
