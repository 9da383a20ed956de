import type { EventOf } from '@crewbus/protocol';
import { Map as PersistentMap } from 'immutable';
import type { RunState } from '../state.ts';
import type { Evolvers } from './index.ts';
import { readyQueueOf } from './ready-queue.ts';

export function initialState(request: EventOf<'run_requested'>): RunState {
  return {
    id: request.run_id,
    request,
    team: request.team,
    supervisor: request.supervisor,
    status: 'running',
    reason: null,
    paused: null,
    lastSeq: request.seq,
    lastAt: request.at,
    base: null,
    head: null,
    pendingMoves: [],
    failedBatch: null,
    checksMs: 0,
    flakes: [],
    landing: null,
    plan: null,
    planApprover: null,
    documents: [],
    roles: [],
    contractsPending: false,
    contractChanges: [],
    inquiries: [{ inquiry: { kind: 'plan' }, rejections: 0, rejected: null, mishaps: 0, limitedAt: [] }],
    replans: 0,
    tasks: PersistentMap(),
    unfinished: 0,
    unstartedSeconds: 0,
    ready: readyQueueOf([]),
    claims: [],
    inReview: [],
    mergeQueue: [],
    jobs: new Map(),
    unreported: PersistentMap(),
    holds: new Map(),
    spending: { usd: 0, tokens: 0, pricedJobs: 0, unpricedJobs: 0 },
    lessons: [],
  };
}

export const runEvolvers = {
  run_waiting: (state, { reason }) => ({ ...state, status: 'waiting', reason }),
  run_continued: (state) => ({ ...state, status: 'running', reason: null }),
  run_paused: (state, { cause, reason }) => ({ ...state, status: 'waiting', paused: cause, reason }),
  run_resumed: (state, { team, supervisor }) => ({
    ...state,
    status: 'running',
    paused: null,
    reason: null,
    team: team ?? state.team,
    // The new team may have mended the check that failed.
    failedBatch: team ? null : state.failedBatch,
    supervisor,
    inquiries: state.inquiries.map((open) => ({ ...open, mishaps: 0, limitedAt: [] })),
  }),
  run_finished: (state, { status, reason }) => ({ ...state, status, reason, paused: null }),

  program_held: (state, event) => ({ ...state, holds: new Map(state.holds).set(event.program, event) }),
  program_released: (state, { program }) => ({
    ...state,
    holds: new Map([...state.holds].filter(([held]) => held !== program)),
  }),

  lesson_learned: (state, { lesson }) => ({ ...state, lessons: [...state.lessons, lesson] }),
  lesson_dropped: (state, { lesson }) => ({ ...state, lessons: state.lessons.filter((id) => id !== lesson) }),
} satisfies Partial<Evolvers>;
