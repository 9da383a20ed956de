import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { PINNED_CLIS, type PinnedCli, type PinnedName } from './pinned-clis.ts';

export interface CliHome {
  /** A folder for the test's own files, which is removed when the test ends. */
  dir: string;
  /** A whole environment: a fresh HOME, a PATH with this one CLI, and a dummy key for the scripted model. */
  env: Record<string, string>;
}

export function cliHome(name: PinnedName, modelUrl: string): CliHome {
  const installed = process.env.CREWBUS_TEST_CLIS;
  if (!installed) throw new Error('Run these tests with `npm run test:clis`, which keeps them off the network');
  const cli: PinnedCli = PINNED_CLIS[name];
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'crewbus-cli-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  const [home, bin] = [join(dir, 'home'), join(dir, 'bin')];
  for (const folder of [home, bin]) mkdirSync(folder);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync(join(installed, 'node_modules/.bin', name), join(bin, name));
  writeFiles(home, cli.files?.(modelUrl) ?? {});
  return { dir, env: { PATH: `${bin}:/usr/bin:/bin:/usr/sbin`, HOME: home, LANG: 'C.UTF-8', ...cli.env(modelUrl) } };
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
