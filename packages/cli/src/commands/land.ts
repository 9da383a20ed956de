import { hasJob, shortId, summaryOf } from '@crewbus/run-state';
import type { Command } from 'commander';
import { followRun } from '../live/follow-run.ts';
import { interruption } from '../live/interruption.ts';
import { withPlanner } from '../live/with-planner.ts';
import { addCommand, type CommonOptions } from '../options.ts';
import { repositoryOf } from '../places.ts';
import { openRun } from '../read-run.ts';
import { print, printJson, say } from '../terminal/print.ts';
import { repositoryIfAny } from '../with-record.ts';

interface LandOptions extends CommonOptions {
  readonly squash?: boolean;
  readonly partial?: boolean;
}

export function addLand(program: Command): void {
  addCommand(program, {
    usage: 'land',
    summary: "Merge a run's branch into the branch that it started from",
    examples: ['crewbus land', 'crewbus land --squash'],
    takes: ['run', 'json'],
  })
    .option('--squash', 'as one commit')
    .option('--partial', 'land what an unfinished run has so far')
    .action(land);
}

async function land(options: LandOptions): Promise<void> {
  const { squash = false, partial = false } = options;
  const { folder, deployment, state: before } = await openRun(options, 'no artifacts');
  const repository = await (deployment ? repositoryIfAny : repositoryOf)(options);
  const signal = interruption();
  const state = await withPlanner(
    { folder, deployment, repository, needs: ['planner', 'merger'], say },
    async (link) => {
      const accepted = await link.decide(before.id, { kind: 'land', squash, partial });
      say(`Landing ${before.request.branch} on ${before.base?.branch}. If that has moved, the checks run again first.`);
      const isOver = (now: typeof before): boolean => !hasJob(now, 'land', 'land_move');
      return followRun(link, accepted, { shownAfterSeq: Infinity, show: () => {}, isOver, signal });
    },
  );

  const { landing } = state;
  if (options.json) printJson(summaryOf(state));
  if (landing?.kind !== 'landed') {
    throw new Error(
      landing?.kind === 'refused' ? `not landed: ${landing.reason}\n${landing.detail}`.trimEnd() : 'not landed',
    );
  }
  if (!options.json) print(`Landed: ${landing.branch} is at ${shortId(landing.commit)}.`);
}
