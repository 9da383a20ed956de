import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { CLI_NAMES, type CliName } from '@crewbus/protocol';

/** The CLIs on PATH. It runs none of them. */
export function installedClis(env: NodeJS.ProcessEnv = process.env): CliName[] {
  const folders = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return CLI_NAMES.filter((cli) => folders.some((folder) => isProgram(join(folder, cli))));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
