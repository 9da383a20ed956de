import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { RepositoryError, UserRepository } from '../../src/index.ts';
import { ScratchRepository } from '../scratch-repository.ts';

describe('UserRepository', () => {
  it('opens from a subfolder or a linked worktree, whatever GIT_DIR says', async () => {
    const scratch = new ScratchRepository({ 'src/a': 'a' });
    scratch.sh('git worktree add -q -b side ../linked; git init -q ../other');
    vi.stubEnv('GIT_DIR', path.join(scratch.folder, 'other/.git'));
    const commonDir = path.join(scratch.root, '.git');
    expect(await UserRepository.open(path.join(scratch.root, 'src'))).toMatchObject({ root: scratch.root, commonDir });
    const linked = await UserRepository.open(path.join(scratch.folder, 'linked'));
    expect(linked).toMatchObject({ root: path.join(scratch.folder, 'linked'), commonDir });
    expect(await linked.currentBranch()).toBe('side');
  });

  it('names the next step when it cannot open a repository', async () => {
    const scratch = new ScratchRepository();
    scratch.sh(`git init -q --bare ../bare; mkdir ../old
      printf '#!/bin/sh\necho git version 2.37.9' > ../old/git; chmod +x ../old/git`);
    const open = (name: string) => UserRepository.open(path.resolve(scratch.folder, name));
    await expect(open('old')).rejects.toThrow(/not in a git repository; run "git init"/);
    await expect(open('bare')).rejects.toThrow(/bare repository.*git clone/);
    await expect(open('missing')).rejects.toThrow(RepositoryError);
    vi.stubEnv('PATH', path.join(scratch.folder, 'old'));
    await expect(open(scratch.root)).rejects.toThrow('git version 2.37.9 is too old; install git 2.38 or later');
    vi.stubEnv('PATH', scratch.folder);
    await expect(open(scratch.root)).rejects.toThrow(/git could not be started.*install git 2.38/);
  });

  it('resolves revisions and branches, and takes no text for an option', async () => {
    const scratch = new ScratchRepository();
    const first = scratch.head();
    const second = scratch.commit('echo x > a');
    scratch.sh('git tag -a -m v1 v1; git branch topic/one; git switch -q --detach');
    const user = await scratch.user();
    const resolved = ['v1', 'main~1', 'ghost', '--all', '^main', 'main:a', 'main~1..main', '', 'main@{upstream}'];
    expect(await Promise.all(resolved.map((name) => user.resolve(name)))).toEqual([
      second,
      first,
      ...Array(7).fill(null),
    ]);
    const tips = await Promise.all(['main', 'main~1', 'topic', 'v1', '*'].map((name) => user.branchTip(name)));
    expect(tips).toEqual([second, null, null, null, null]);
    expect(await user.currentBranch()).toBeNull();
  });

  it('has no commit to give before the first one', async () => {
    const scratch = new ScratchRepository();
    scratch.sh('git switch -q --orphan fresh');
    const user = await scratch.user();
    expect([await user.currentBranch(), await user.resolve('HEAD')]).toEqual(['fresh', null]);
  });

  it('sees uncommitted work without touching the index', async () => {
    const scratch = new ScratchRepository();
    scratch.sh('touch -t 200101010000 a; git config status.showUntrackedFiles no');
    const user = await scratch.user();
    const before = scratch.picture();
    expect(await user.hasUncommittedWork()).toBe(false);
    expect(scratch.picture()).toBe(before);
    scratch.write({ loose: '' });
    expect(await user.hasUncommittedWork()).toBe(true);
  });

  it('gives the configured identity, and guesses none', async () => {
    const scratch = new ScratchRepository();
    const user = await scratch.user();
    expect(await user.identity()).toBeNull();
    scratch.sh('git config --global user.name 用户; git config user.email user@example.com');
    expect(await user.identity()).toBe('用户 <user@example.com>');
  });
});
