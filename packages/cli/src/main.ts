import { Command, CommanderError } from 'commander';
import { version } from '../../../package.json';
import { COMMANDS } from './commands/index.ts';
import { EXIT, exitCodeOf } from './exit.ts';
import { printError } from './terminal/print.ts';

// A reader that has had enough, as `head` does, is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? EXIT.done : EXIT.failed),
);
// With the terminal gone there is nobody to tell, and the run must still be stopped in good order.
process.stderr.on('error', () => {});

const program = new Command('crewbus')
  .description('Runs a team of coding agents on a git repository, and delivers a verified branch.')
  .version(version)
  .showHelpAfterError('Add --help to see how it is used.')
  .exitOverride();
for (const addCommand of COMMANDS) addCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) printError(error);
  process.exitCode = exitCodeOf(error);
}
