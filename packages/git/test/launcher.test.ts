import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Git } from '../src/git.ts';
import { PrivateRepository } from '../src/index.ts';
import { ScratchRepository } from './scratch-repository.ts';

function useTemporaryFolder(folder) {
  vi.stubEnv('TMPDIR', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test('input reaches git through a relative TMPDIR, and leaves no file', async () => {
  const { folder } = new ScratchRepository();
  const before = readdirSync(folder);
  useTemporaryFolder(path.relative('.', folder));
  const deep = new Git(import.meta.dirname);
  expect(await deep.line(['stripspace'], { input: "it's $1  \n" })).toBe("it's $1");
  expect(readdirSync(folder)).toEqual(before);
});

test('a secret that is looked for passes through no temporary file', async () => {
  const scratch = new ScratchRepository();
  const repository = await PrivateRepository.open(`${scratch.folder}/private.git`, await scratch.user());
  useTemporaryFolder(`${scratch.folder}/missing`);
  expect(await repository.holdsText(scratch.head(), 'a secret')).toBe(false);
});
