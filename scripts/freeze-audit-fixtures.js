// Makes test/audit/fixtures again, from a real run of the built command.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
// As deep as test/support, whose files find the command by their own place.
const outfile = `${root}/.cache/audit/freeze-fixtures.mjs`;

await import('./build.js');
await build({
  absWorkingDir: root,
  entryPoints: ['test/audit/support/freeze-fixtures.ts'],
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  external: ['better-sqlite3'],
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
});
const { freezeFixtures } = await import(outfile);
await freezeFixtures(`${root}/test/audit/fixtures`);
