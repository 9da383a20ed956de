import { describe, expect, it } from 'vitest';
import { GitError, ParcelError } from '../../src/index.ts';
import { AT, commitFiles, ScratchRepository } from '../scratch-repository.ts';

describe('PrivateRepository', () => {
  it.each(['sha1', 'sha256'])('carries %s commits in a bundle that git itself can fetch', async (format) => {
    const scratch = new ScratchRepository(undefined, `--object-format=${format}`);
    const base = scratch.head();
    const [sender, receiver] = [await scratch.private('one.git'), await scratch.private('two.git')];
    const first = await commitFiles(sender, base, { a: 'changed\n' });
    const commit = await commitFiles(sender, first, { '文档/说明 一.md': '好' });
    const parcel = await sender.pack({ base, commit }, scratch.artifacts);

    await receiver.receive(parcel, scratch.artifacts);
    expect(await receiver.parentsOf(commit)).toEqual([first]);
    expect(await receiver.changedPaths(base, commit)).toEqual(['a', '文档/说明 一.md']);
    expect([await receiver.isAncestor(base, commit), await receiver.isAncestor(commit, base)]).toEqual([true, false]);
    const bundle = scratch.artifacts.pathOf(parcel.bundle);
    expect(scratch.sh(`git fetch -q '${bundle}' parcel; git rev-parse FETCH_HEAD`)).toBe(commit);
  });

  it('refuses a parcel that is not what it says', async () => {
    const scratch = new ScratchRepository();
    const { artifacts } = scratch;
    const base = scratch.head();
    const [sender, receiver] = [await scratch.private('one.git'), await scratch.private('two.git')];
    const first = await commitFiles(sender, base, { a: 'one' });
    const second = await commitFiles(sender, first, { a: 'two' });
    const parcel = await sender.pack({ base, commit: first }, artifacts);
    const withoutItsBase = await sender.pack({ base: first, commit: second }, artifacts);
    await expect(receiver.receive(withoutItsBase, artifacts)).rejects.toThrow(GitError);
    await expect(receiver.receive({ ...parcel, commit: base }, artifacts)).rejects.toThrow(ParcelError);
    await expect(receiver.receive({ ...parcel, tree: withoutItsBase.tree }, artifacts)).rejects.toThrow(ParcelError);
    scratch.sh(`echo >> '${artifacts.pathOf(parcel.bundle)}'`);
    await expect(receiver.receive(parcel, artifacts)).rejects.toThrow(/does not match its SHA-256/);
  });

  it("makes the same commit whatever the user's config, from any name and message", async () => {
    const scratch = new ScratchRepository({});
    scratch.sh('git config --global commit.gpgsign true; git config --global i18n.commitEncoding latin1');
    const repository = await scratch.private();
    const commit = { tree: await repository.treeOf(scratch.head()), parents: [], message: '-修复\0 $(x)', at: AT };
    const id = await repository.commit({ ...commit, author: 'builder' });
    expect(scratch.sh(`git -C ../private.git cat-file commit ${id}`).split('\n')).toEqual([
      'tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904',
      'author builder <agent@crewbus.invalid> 1767323045 +0000',
      'committer Crewbus <crewbus@crewbus.invalid> 1767323045 +0000',
      '',
      '-修复 $(x)',
    ]);
    expect(await repository.parentsOf(await repository.commit({ ...commit, author: '<...>' }))).toEqual([]);
  });

  it('merges, and picks no side in a conflict even if the attributes ask for it', async () => {
    const scratch = new ScratchRepository({ '清 单': 'start\n', '.gitattributes': '* merge=union\n' });
    const base = scratch.head();
    const repository = await scratch.private();
    const ours = await commitFiles(repository, base, { '清 单': 'ours\n' });
    const clean = await repository.merge(ours, await commitFiles(repository, base, { other: 'x' }));
    expect([clean.kind, await repository.changedPaths(ours, clean.tree)]).toEqual(['clean', ['other']]);
    const conflict = await repository.merge(ours, await commitFiles(repository, base, { '清 单': 'theirs\n' }));
    expect(conflict).toMatchObject({ kind: 'conflict', paths: ['清 单'] });
    expect(await repository.merge(base, ours)).toEqual({ kind: 'clean', tree: await repository.treeOf(ours) });
    await expect(repository.merge(ours, '1'.repeat(40))).rejects.toThrow(/git merge-tree .* failed/);
  });

  it('reads and writes files by their literal paths, inside the tree only', async () => {
    const scratch = new ScratchRepository({ 'src/[id] *.ts': 'text\n' });
    const base = scratch.head();
    const repository = await scratch.private();
    const paths = ['src/[id] *.ts', './src/[id] *.ts', 'src', 'src/*', '../x', ''];
    const texts = await Promise.all(paths.map((file) => repository.readFile(base, file)));
    expect(texts).toEqual(['text\n', 'text\n', null, null, null, null]);
    for (const path of ['../x', '.git/config']) {
      await expect(repository.withFiles(base, [{ path, content: '' }])).rejects.toThrow(path);
    }
    await expect(repository.changedPaths('--output=x', base)).rejects.toThrow(/object id/);
  });

  it("follows a shallow clone's boundaries as they move", async () => {
    const scratch = new ScratchRepository();
    const first = scratch.head();
    const base = scratch.commit('echo x > a');
    scratch.useShallowClone();
    const repository = await scratch.private();
    const commit = await commitFiles(repository, base, { c: 'c' });
    expect((await repository.merge(commit, await commitFiles(repository, base, { d: 'd' }))).kind).toBe('clean');
    await (await scratch.user()).receive(await repository.pack({ base, commit }, scratch.artifacts), scratch.artifacts);
    expect(scratch.sh(`git rev-list --count ${commit}`)).toBe('2');
    scratch.sh('git fetch -q --unshallow');
    expect(await repository.isAncestor(first, commit)).toBe(true);
  });
});
