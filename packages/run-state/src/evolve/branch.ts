import type { CheckRun } from '@crewbus/protocol';
import type { RunState } from '../state.ts';
import type { Evolvers } from './index.ts';
import { closeJob, openJob } from './ledger.ts';
import { updateAttempt } from './task-table.ts';

function recordChecks(state: RunState, tasks: readonly string[], mergeChecks: CheckRun[]): RunState {
  return tasks.reduce((at, task) => updateAttempt(at, task, { mergeChecks }), state);
}

/** The run's branch may move on while a part of it is being landed. */
function headToLand(state: RunState, lease: string): string | null {
  const job = state.jobs.get(lease);
  return job?.kind === 'land' || job?.kind === 'land_move' ? job.head : null;
}

export const branchEvolvers = {
  base_requested: (state, { lease }) => openJob(state, lease, { kind: 'base' }),

  base_checked(state, { lease, branch, commit, tree, checks, setback }) {
    const move = { branch: state.request.branch, from: null, to: commit, parcel: null };
    return {
      ...closeJob(state, lease),
      base: { branch, commit, tree, checks, setback },
      pendingMove: state.request.mode === 'work' ? { move, commits: [] } : null,
    };
  },

  merge_requested: (state, { lease, onto, tasks, at }) => openJob(state, lease, { kind: 'merge', onto, tasks, at }),

  merge_verified(state, { lease, parcel, commits, checks }) {
    const move = { branch: state.request.branch, from: parcel.base, to: parcel.commit, parcel };
    const tasks = commits.map(({ task }) => task);
    return { ...recordChecks(closeJob(state, lease), tasks, checks), pendingMove: { move, commits } };
  },

  merge_failed: (state, { lease, tasks, checks }) => recordChecks(closeJob(state, lease), tasks, checks),

  move_requested(state, { lease, seq }) {
    if (!state.pendingMove) throw new Error(`event ${seq} asks to move the branch, but nothing was verified`);
    return openJob(state, lease, { kind: 'move', move: state.pendingMove.move });
  },

  move_refused: (state, { lease }) => closeJob(state, lease),

  branch_moved: (state, { lease, from, to }) => ({
    ...closeJob(state, lease),
    head: to,
    pendingMove: null,
    // The contracts are the first commit, since no task starts before they have landed.
    contractsPending: from === null && state.contractsPending,
  }),

  land_requested: (state, { lease, squash, head, at }) => ({
    ...openJob(state, lease, { kind: 'land', squash, head, at }),
    landing: { kind: 'open' },
  }),

  land_verified: (state, { lease, move_lease, move }) =>
    openJob(closeJob(state, lease), move_lease, { kind: 'land_move', move, head: headToLand(state, lease) }),

  land_refused: (state, { lease, reason, detail }) => ({
    ...closeJob(state, lease),
    landing: { kind: 'refused', reason, detail, head: headToLand(state, lease) },
  }),

  run_landed: (state, { lease, branch, commit }) => ({
    ...closeJob(state, lease),
    landing: { kind: 'landed', branch, commit, head: headToLand(state, lease) },
  }),
} satisfies Partial<Evolvers>;
