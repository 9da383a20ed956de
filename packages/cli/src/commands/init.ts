import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { installedClis } from '@crewbus/agents';
import { starterTeamFile, teamFileJsonSchema } from '@crewbus/config';
import type { Command } from 'commander';
import { UsageError } from '../exit.ts';
import { addCommand, type CommonOptions } from '../options.ts';
import { repositoryOf } from '../places.ts';
import { print, say } from '../terminal/print.ts';

export function addInit(program: Command): void {
  addCommand(program, {
    usage: 'init',
    summary: "Write a crewbus.yaml from the installed CLIs and the project's own commands",
    examples: ['crewbus init'],
    isLocalOnly: "run it in a clone, and commit the team file to the deployment's repository",
  })
    .option('--force', 'replace the team file that is there')
    .action(async (options: CommonOptions & { force?: boolean }) => {
      const { root } = await repositoryOf(options);
      const file = path.join(root, 'crewbus.yaml');
      const existing = [file, path.join(root, 'team_config.json')].find(existsSync);
      if (existing && !options.force)
        throw new UsageError(`${existing} is there already; edit it, or add --force to start anew`);
      const text = await starterTeamFile({ repo: root, installed: installedClis() });
      await writeFile(path.join(root, '.crewbus.schema.json'), `${JSON.stringify(teamFileJsonSchema(), null, 2)}\n`);
      await writeFile(file, text);
      print(text);
      say(`Wrote ${file}, and .crewbus.schema.json for your editor.\nNext: crewbus doctor, then crewbus run "GOAL"`);
    });
}
