// Installs the dependencies unless they are up to date, so that `npm test` and `npm run demo` work from a fresh clone.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies. Compiling SQLite can take two minutes.');
  const verb = changedAt('node_modules') ? 'install' : 'ci';
  // It would inherit `--silent`, and then fail without a word.
  process.exit(spawnSync('npm', [verb, '--include=dev', '--loglevel=error'], { stdio: ['ignore', 2, 2] }).status ?? 1);
}
