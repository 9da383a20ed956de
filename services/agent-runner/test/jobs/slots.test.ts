import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { ScratchRepository, shell } from '../../../../packages/git/test/scratch-repository.ts';
import { Slots } from '../../src/jobs/slots.ts';

function slotsOn(scratch, capacity = 64) {
  const slots = new Slots(scratch.folder, () => scratch.user(), scratch.artifacts, capacity);
  const fileIn = (number, name) => path.join(scratch.folder, 'slots', String(number), 'work', name);
  return { slots, fileIn, folders: () => readdirSync(path.join(scratch.folder, 'slots')) };
}

test('each agent at work has a worktree made ready for its successor, and none beyond two for each', async () => {
  const scratch = new ScratchRepository({ a: 'a\n' });
  const { slots, fileIn, folders } = slotsOn(scratch);
  const [checking] = ['checking', 'one', 'two'].map((subject) => slots.take(subject));
  const workspace = await checking.workspace();
  await workspace.warmUp(scratch.head());
  for (const _ of ['one', 'two']) slots.expectSuccessor({ base: scratch.head(), waiting: 10 });
  await vi.waitUntil(() => existsSync(fileIn(4, '.git/index')), { timeout: 20_000 });

  shell(workspace.path, 'touch left-over');
  await slots.release(checking);
  await vi.waitUntil(() => !existsSync(fileIn(1, 'left-over')), { timeout: 20_000 });
  await slots.take('three').workspace();
  expect(folders()).toEqual(['1', '4']);
});
