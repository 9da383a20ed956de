import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GitError } from '../../src/index.ts';
import { diffTrees, listTree } from '../../src/private/trees.ts';
import { AT, ScratchRepository } from '../scratch-repository.ts';

// Names that sort differently as files and as folders, and two that differ only in bytes that aren't UTF-8.
const name = fc.constantFrom('a', 'a.b', 'a0', 'a-', '"\\350\\257\\225"', '"\\376"', '"\\377"');
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `"${names.join('/').replaceAll('"', '')}"`);
const file = fc.tuple(path, fc.constantFrom('100644', '100755', '120000'), fc.constantFrom('x', 'y'));

test('trees are listed and compared exactly as git does it', async () => {
  const scratch = new ScratchRepository();
  const commits = fc.sample(fc.array(file, { maxLength: 12 }), { seed: 1, numRuns: 12 }).map((files) => {
    const lines = files.map(([place, mode, text]) => `M ${mode} inline ${place}\ndata 1\n${text}\n`);
    return `commit refs/heads/many\ncommitter U <u@example.com> 0 +0000\ndata 0\ndeleteall\n${lines.join('')}\n`;
  });
  execFileSync('git', ['fast-import', '--quiet'], { cwd: scratch.root, input: commits.join('') });
  const repository = await scratch.private();
  const ids = scratch.sh('git rev-list many').split('\n');
  for (const [at, id] of ids.slice(1).entries()) {
    expect((await repository.fileTree(id)).entries()).toEqual(await listTree(repository.git(), id));
    expect(await repository.differences(ids[at], id)).toEqual(await diffTrees(repository.git(), ids[at], id));
  }
});

test('a tree that is written without git is the one that git writes', async () => {
  const repository = await new ScratchRepository().private();
  const plain = fc
    .array(fc.constantFrom('a', 'a.b', 'a0', 'a-'), { minLength: 1, maxLength: 3 })
    .map((names) => names.join('/'));
  const id = repository.objects.write('blob', Buffer.from('x'));
  let tree = await repository.fileTree(await repository.git().line(['mktree']));
  for (const [path, mode] of fc.sample(fc.tuple(plain, fc.constantFrom('100644', '100755', '000000')), {
    seed: 1,
    numRuns: 40,
  })) {
    const entry = { path: mode === '000000' ? (tree.entries()[0]?.path ?? path) : path, mode, id };
    const wanted = await repository.withEntries(tree.id, [entry]);
    tree = repository.objects.treeWith(tree, [entry]);
    expect(tree.id).toBe(wanted);
  }
});

test('an object that is missing is an error, and one that comes later is found by the same reader', async () => {
  const scratch = new ScratchRepository();
  const repository = await scratch.private();
  await expect(repository.treeOf('1'.repeat(40))).rejects.toThrow(GitError);
  const commit = scratch.commit('mkdir big; for n in $(seq 3000); do : > big/$n; done; git add big; git gc -q');
  expect((await repository.fileTree(commit)).entries()).toHaveLength(3002);
});

test("a commit passes git's strict check, whatever its author is called", async () => {
  const scratch = new ScratchRepository();
  const repository = await scratch.private();
  const parent = scratch.head();
  const tree = await repository.treeOf(parent);
  const id = await repository.commit({ tree, parents: [parent], message: '试\0', author: ' <a>\nb 试', at: AT });
  await repository.git().run(['fsck', '--strict', '--no-dangling', id]);
  expect(await repository.git().line(['log', '-1', '--format=%an|%s|%P', id])).toBe(`ab 试|试|${parent}`);
});
