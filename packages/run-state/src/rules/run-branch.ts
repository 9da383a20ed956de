import type { Fact } from '@crewbus/protocol';
import type { Context } from '../context.ts';
import { hasJob } from '../queries.ts';
import type { RunState } from '../state.ts';

// The branch moves in two steps, one change at a time: the merger verifies a commit, and only once that is in the log
// is it asked to move the branch there.

export function checkBase(state: RunState, context: Context): Fact[] {
  return state.base || hasJob(state, 'base') ? [] : [{ type: 'base_requested', lease: context.newLease() }];
}

export function mergeNext(state: RunState, context: Context): Fact[] {
  if (state.head === null || state.pendingMove || hasJob(state, 'merge')) return [];
  if (!state.contractsPending && state.mergeQueue.length === 0) return [];
  return [
    { type: 'merge_requested', lease: context.newLease(), onto: state.head, tasks: state.mergeQueue.slice(0, 1) },
  ];
}

export function moveBranch(state: RunState, context: Context): Fact[] {
  if (!state.pendingMove || hasJob(state, 'move')) return [];
  const { from, to } = state.pendingMove.move;
  return [{ type: 'move_requested', lease: context.newLease(), from, to }];
}
