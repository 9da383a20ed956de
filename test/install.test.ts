import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

test('an install that fails says why, even under `npm run --silent`', () => {
  const cwd = mkdtempSync(path.join(tmpdir(), 'crewbus-install-'));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  writeFileSync(path.join(cwd, 'package.json'), '{ not JSON');
  writeFileSync(path.join(cwd, 'package-lock.json'), '{ not JSON');
  const env = { PATH: process.env.PATH, HOME: cwd, npm_config_loglevel: 'silent', npm_config_offline: 'true' };
  const { status, stderr } = spawnSync(process.execPath, [path.resolve('scripts/install.js')], { cwd, env });
  expect(status).toBe(1);
  expect(String(stderr)).toMatch(/^npm (error|ERR!) /m);
});
