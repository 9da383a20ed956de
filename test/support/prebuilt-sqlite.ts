import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const INSTALLED = path.resolve(import.meta.dirname, '../../node_modules/better-sqlite3');

/** Tells the install script of better-sqlite3 where to look for a binding before it downloads or compiles one. */
export const PREBUILDS_VARIABLE = 'npm_config_better_sqlite3_local_prebuilds';

/** Offers this checkout's binding as a prebuilt one, which spares each install two minutes of compiling. */
export function packPrebuiltSqlite(folder) {
  const { version } = JSON.parse(readFileSync(`${INSTALLED}/package.json`, 'utf8'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-czf', path.join(folder, name), '-C', INSTALLED, 'build/Release/better_sqlite3.node']);
}
