import { Command } from 'commander';
import { version } from '../../../package.json';
import { COMMANDS } from './commands/index.ts';

export function crewbusProgram(): Command {
  const program = new Command('crewbus')
    .description('Runs a team of coding agents on a git repository, and delivers a verified branch.')
    .version(version)
    .addHelpText('after', '\nExample:\n  crewbus run "Let customers cancel an order"')
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();
  for (const addCommand of COMMANDS) addCommand(program);
  return program;
}
