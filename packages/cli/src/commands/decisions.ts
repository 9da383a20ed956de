import type { Decision } from '@crewbus/protocol';
import type { Command } from 'commander';
import { UsageError } from '../exit.ts';
import { addCommand, type CommonOptions } from '../options.ts';
import { packOwnFix } from '../own-fix.ts';
import { repositoryOf } from '../places.ts';
import { namedTask, openRun } from '../read-run.ts';
import { recordDecision } from '../record-decision.ts';

export function addDecisions(program: Command): void {
  const add = (usage: string, summary: string, ...examples: string[]): Command =>
    addCommand(program, { usage, summary, examples, takes: ['run', 'json'] });

  add(
    'answer <task> <text>',
    'Answer the question of a blocked task',
    'crewbus answer api "Prices are in cents"',
  ).action((task: string, text: string, options: CommonOptions) => {
    if (!text.trim()) throw new UsageError('the answer is empty; to try again without one, use "crewbus retry"');
    return decide({ kind: 'answer', task, text }, options);
  });
  add('approve <task>', "Accept a task's request to change a contract", 'crewbus approve api').action(
    (task: string, options: CommonOptions) => decide({ kind: 'approve', task }, options),
  );
  add(
    'reject <task> <why>',
    "Refuse a task's request to change a contract",
    'crewbus reject api "Clients rely on it"',
  ).action((task: string, reason: string, options: CommonOptions) => decide({ kind: 'reject', task, reason }, options));
  add(
    'retry <task>',
    'Give a blocked task a fresh allowance of attempts',
    'crewbus retry api',
    'crewbus retry api --from my-fix',
  )
    .option('--from <revision>', 'hand in your own fix as the next attempt')
    .action(retry);
  add('skip <task>', 'Go on without a task', 'crewbus skip docs').action((task: string, options: CommonOptions) =>
    decide({ kind: 'skip', task }, options),
  );
  add('cancel', 'End a run for good, and keep its work', 'crewbus cancel').action((options: CommonOptions) =>
    decide({ kind: 'cancel' }, options),
  );
}

async function decide(decision: Decision, options: CommonOptions): Promise<void> {
  const run = await openRun(options, 'no artifacts');
  if ('task' in decision) namedTask(run.state, decision.task);
  await recordDecision(run, options, () => decision);
}

async function retry(task: string, options: CommonOptions & { from?: string }): Promise<void> {
  const { from } = options;
  if (from === undefined) return decide({ kind: 'retry', task, handed_in: null }, options);
  const [run, repository] = await Promise.all([openRun(options), repositoryOf(options)]);
  namedTask(run.state, task);
  const fix = await repository.resolve(from);
  if (!fix) throw new UsageError(`--from: "${from}" names no commit in ${repository.root}`);
  await recordDecision(run, options, async ({ outbox }) => ({
    kind: 'retry',
    task,
    handed_in: await packOwnFix(repository, run.state, fix, outbox),
  }));
}
