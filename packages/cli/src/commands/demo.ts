import { cp, mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { historyOf, startRepository } from '@crewbus/git';
import type { Command } from 'commander';
import { DEMO_FOLDER } from '../own-files.ts';
import { showOutcome } from '../show-outcome.ts';
import { startRun } from '../start-run.ts';
import { print, say } from '../terminal/print.ts';

export function addDemo(program: Command): void {
  program
    .command('demo')
    .description('Watch a small scripted team work on an example project; it needs no key or account')
    .addHelpText('after', '\nExample:\n  crewbus demo')
    .action(async () => {
      const folder = await realpath(await mkdtemp(path.join(tmpdir(), 'crewbus-demo-')));
      const options = { repo: path.join(folder, 'shop'), state: path.join(folder, 'state') };
      await cp(DEMO_FOLDER, options.repo, { recursive: true });
      await startRepository(options.repo, 'Start the shop');
      say(
        `The agents in this demo are scripted programs, not models. The services, git and the checks are real.\nIts repository is ${options.repo}\n`,
      );
      const attended = await startRun('work', 'Add discount codes, shipping and a receipt to the shop', options);
      await showOutcome(attended, options);
      const { head } = attended.state;
      if (head) print(`\nThe branch:\n${await historyOf(options.repo, head)}`);
    });
}
