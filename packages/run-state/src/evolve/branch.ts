import type { CheckRun } from '@crewbus/protocol';
import type { RunState } from '../state.ts';
import type { Evolvers } from './index.ts';
import { closeJob, openJob } from './ledger.ts';
import { updateAttempt } from './task-table.ts';

function recordChecks(state: RunState, tasks: readonly string[], mergeChecks: CheckRun[]): RunState {
  return tasks.reduce((at, task) => updateAttempt(at, task, { mergeChecks }), state);
}

function durationOf(runs: CheckRun[]): number {
  return runs.reduce((sum, { stage, duration_ms }) => sum + (stage === 'check' ? duration_ms : 0), 0);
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
      pendingMoves: state.request.mode === 'work' ? [{ move, commits: [] }] : [],
      checksMs: durationOf(checks),
    };
  },

  merge_requested: (state, { lease, onto, tasks, at, seq, recheck = false }) =>
    openJob(state, lease, { kind: 'merge', onto, tasks, at, seq, recheck }),

  merge_verified(state, { lease, parcel, commits, checks }) {
    const from = state.pendingMoves.at(-1)?.move.to ?? state.head;
    const move = { branch: state.request.branch, from, to: parcel.commit, parcel };
    const tasks = commits.map(({ task }) => task);
    return {
      ...recordChecks(closeJob(state, lease), tasks, checks),
      pendingMoves: [...state.pendingMoves, { move, commits }],
      checksMs: durationOf(checks),
    };
  },

  merge_failed(state, { lease, tasks, setback, checks, seq }) {
    const job = state.jobs.get(lease);
    const rechecks = job?.kind === 'merge' && job.recheck ? (state.failedBatch?.rechecks ?? 0) + 1 : 0;
    // Of these tasks, only the last can come to be blamed for this very failure.
    const noted = recordChecks(closeJob(state, lease), tasks.slice(-1), checks);
    return { ...noted, failedBatch: { tasks, seq, setback, checks, rechecks } };
  },

  check_flaked: (state, event) => ({ ...state, flakes: [...state.flakes, event] }),

  move_requested(state, { lease, seq }) {
    const [next] = state.pendingMoves;
    if (!next) throw new Error(`event ${seq} asks to move the branch, but nothing was verified`);
    return openJob(state, lease, { kind: 'move', move: next.move });
  },

  move_refused: (state, { lease }) => closeJob(state, lease),

  branch_moved: (state, { lease, from, to }) => ({
    ...closeJob(state, lease),
    head: to,
    pendingMoves: state.pendingMoves.slice(1),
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
