import type { Usage } from '@crewbus/protocol';
import type { Job, RunState } from '../state.ts';

export function openJob(state: RunState, lease: string, job: Job): RunState {
  return { ...state, jobs: new Map(state.jobs).set(lease, job) };
}

export function closeJob(state: RunState, lease: string): RunState {
  const jobs = new Map(state.jobs);
  jobs.delete(lease);
  return { ...state, jobs };
}

export function spend(state: RunState, usage: Usage | null): RunState {
  if (!usage) return state;
  const { usd, tokens, pricedJobs, unpricedJobs } = state.spending;
  const used = usage.tokens ? usage.tokens.input + usage.tokens.cached_input + usage.tokens.output : 0;
  return {
    ...state,
    spending: {
      usd: addDollars(usd, usage.cost_usd ?? 0),
      tokens: tokens + used,
      pricedJobs: pricedJobs + Number(usage.cost_usd !== null),
      unpricedJobs: unpricedJobs + Number(usage.cost_usd === null),
    },
  };
}

/** Rounded, so that ten times 0.1 has spent a budget of 1. */
export function addDollars(one: number, other: number): number {
  return Math.round((one + other) * 1e9) / 1e9;
}
