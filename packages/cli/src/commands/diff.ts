import { pipeline } from 'node:stream/promises';
import { type Change, shellWord } from '@crewbus/protocol';
import { type Attempt, describeCheck, shortId } from '@crewbus/run-state';
import type { Command } from 'commander';
import { chosenAttempts } from '../chosen-attempts.ts';
import { UsageError } from '../exit.ts';
import { addCommand, type CommonOptions } from '../options.ts';
import { repositoryOf } from '../places.ts';
import { namedTask, type OpenRun, openRun } from '../read-run.ts';
import { withScratchRepository } from '../scratch-repository.ts';
import { print, printJson, say } from '../terminal/print.ts';

interface DiffOptions extends CommonOptions {
  readonly attempt?: string;
  readonly branch?: boolean;
}

export function addDiff(program: Command): void {
  addCommand(program, {
    usage: 'diff <task>',
    summary: 'Print the changes of an attempt as a patch, failed ones too',
    examples: ['crewbus diff api', 'crewbus diff api --attempt 1 | git apply', 'crewbus diff api --branch'],
    takes: ['run', 'json'],
  })
    .option('--attempt <number>', 'which attempt (default: the last that changed anything)')
    .option('--branch', 'put its commit on a new crewbus/ branch, to check out and try')
    .action(diff);
}

async function diff(id: string, options: DiffOptions): Promise<void> {
  const run = await openRun(options);
  const attempt = chosenAttempts(namedTask(run.state, id), options.attempt).findLast(({ change }) => change);
  const change = attempt?.change;
  if (!change)
    throw new UsageError(`${options.attempt ? `attempt ${options.attempt} of ` : ''}task "${id}" has left no changes`);
  if (options.branch) return putOnBranch(run, attempt, change, options);

  const patch = await withScratchRepository(await repositoryOf(options), async (repository) => {
    await repository.receive(change, run.log.artifacts);
    return repository.patch(change.base, change.commit, { binary: !process.stdout.isTTY });
  });
  const { number, agent, checks, setback } = attempt;
  if (options.json)
    return printJson({
      task: id,
      attempt: number,
      agent,
      commit: change.commit,
      checks,
      setback,
      patch: patch.toString(),
    });
  say(
    [
      `${id}: attempt ${number} by ${agent}, commit ${shortId(change.commit)}`,
      ...checks.map(describeCheck),
      setback?.reason,
    ]
      .filter(Boolean)
      .join('\n  '),
  );
  // Into a pipe it goes byte for byte, so that it applies.
  if (process.stdout.isTTY) print(patch.toString());
  else await pipeline([patch], process.stdout, { end: false });
}

async function putOnBranch(
  { state, log }: OpenRun,
  { lease }: Attempt,
  change: Change,
  options: DiffOptions,
): Promise<void> {
  const repository = await repositoryOf(options);
  const branch = `${state.request.branch}-attempt-${lease.slice(0, 8)}`;
  await repository.receive(change, log.artifacts);
  const move = await repository.moveRunBranch({ branch, from: null, to: change.commit });
  if (move.kind === 'refused') throw new Error(move.reason);
  if (options.json) return printJson({ branch, commit: change.commit });
  print(branch);
  say(`To try it beside your own work: git worktree add ../attempt ${shellWord(branch)}`);
}
