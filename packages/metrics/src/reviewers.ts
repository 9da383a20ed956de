import { type Rate, rateOf, type Spent, spentOn } from './figures.ts';
import type { MeasuredRun } from './measure-run.ts';
import { groupBy } from './samples.ts';

export interface ReviewerMetrics {
  readonly name: string;
  /** Out of its verdicts. */
  readonly blocked: Rate;
  /** By a person, out of its blocks. */
  readonly overruled: Rate;
  /** By the other reviewers, out of its blocks. */
  readonly outvoted: Rate;
  readonly no_verdict: number;
  readonly spent: Spent;
}

export function reviewersOf(runs: readonly MeasuredRun[]): ReviewerMetrics[] {
  const votes = groupBy(
    runs.flatMap((run) => run.votes),
    (vote) => vote.reviewer,
  );
  const jobs = groupBy(
    runs.flatMap((run) => run.jobs),
    (job) => (job.kind === 'review' ? job.agent : null),
  );
  return [...new Set([...votes.keys(), ...jobs.keys()])].sort().map((name) => {
    const results = (votes.get(name) ?? []).map(({ result }) => result);
    const verdicts = results.filter((result) => result !== 'none');
    const blocks = verdicts.filter((result) => result !== 'passed');
    return {
      name,
      blocked: rateOf(verdicts, (result) => result !== 'passed'),
      overruled: rateOf(blocks, (result) => result === 'overruled'),
      outvoted: rateOf(blocks, (result) => result === 'outvoted'),
      no_verdict: results.length - verdicts.length,
      spent: spentOn(jobs.get(name) ?? []),
    };
  });
}
