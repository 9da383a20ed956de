import { expect, test } from 'vitest';
import { detectProject, starterTeamFile } from '../../src/index.ts';
import { loadText, scratchRepo } from '../scratch-repo.ts';

const app = { 'package.json': '{"scripts":{"build":"tsc","test":"vitest"},"devDependencies":{"vitest":"4"}}' };
const placeholder = JSON.stringify({ scripts: { test: 'echo "Error: no test specified" && exit 1' } });

test.each([
  [{}, []],
  [{ 'package.json': '{' }, []],
  [{ 'package.json': placeholder }, []],
  [app, ['npm install --no-package-lock', 'npm run build', 'npm test']],
  [{ ...app, 'package-lock.json': '', Makefile: 'test:' }, ['npm ci', 'npm run build', 'npm test']],
  [{ ...app, 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile', 'pnpm run build', 'pnpm test']],
  [{ ...app, 'yarn.lock': '' }, ['yarn install --frozen-lockfile', 'yarn run build', 'yarn test']],
  [{ ...app, 'yarn.lock': '', '.yarnrc.yml': '' }, ['yarn install --immutable', 'yarn run build', 'yarn test']],
  [{ 'pyproject.toml': '[tool.pytest]', 'uv.lock': '' }, ['uv sync --frozen', 'uv run --frozen python -m pytest']],
  [{ 'setup.py': '', 'tests/test_a.py': 'import unittest' }, ['python3 -m unittest discover -s tests']],
  [{ 'setup.py': '', 'tests/test_a.py': 'def test_a(): pass' }, ['python3 -m pytest']],
  [{ 'go.mod': '' }, ['go mod download', 'go build ./...', 'go test ./...']],
  [{ 'Cargo.toml': '' }, ['cargo build', 'cargo test']],
  [{ Makefile: 'test := 1\nall: a\ncheck: all\n' }, ['make all', 'make check']],
])('%j gives %j', async (files, commands) => {
  const { setup, build, test: tests } = await detectProject(scratchRepo(files));
  expect([...setup, ...build, ...tests]).toEqual(commands);
});

test('the starter team file loads with no notice, and holds what was detected', async () => {
  const text = await starterTeamFile({ repo: scratchRepo(app), installed: ['codex'] });
  expect(text).toMatch(/^# yaml-language-server: \$schema=.\/.crewbus.schema.json\n/);
  expect(await loadText(text, ['codex'])).toMatchObject({
    team: { agents: [{ program: { cli: 'codex' } }], merge_rules: { auto_verify: ['npm run build', 'npm test'] } },
    notices: [],
  });
  expect(await starterTeamFile({ repo: scratchRepo(), installed: [] })).toMatch(/No agent CLI.*NO CHECKS/s);
});
