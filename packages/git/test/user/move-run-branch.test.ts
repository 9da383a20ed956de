import { describe, expect, it } from 'vitest';
import { commitFiles, ScratchRepository } from '../scratch-repository.ts';

const branch = 'crewbus/run';
const MOVED = { kind: 'moved' };

async function given() {
  const scratch = new ScratchRepository();
  const from = scratch.head();
  const to = scratch.commit('echo x > a');
  scratch.sh(`git branch ${branch} ${from}`);
  const user = await scratch.user();
  const refusal = async (move = {}) => {
    const result = await user.moveRunBranch({ branch, from, to, ...move });
    return result.kind === 'refused' ? result.reason : 'moved';
  };
  return { scratch, user, from, to, refusal };
}

describe('moveRunBranch', () => {
  it("adds only objects and its branch, whatever the user's hooks and signing (promise 5)", async () => {
    const scratch = new ScratchRepository();
    const base = scratch.head();
    scratch.sh(`echo staged > a; git add a; echo unstaged > b; mkdir .husky
      printf '#!/bin/sh\ntouch hook-ran; exit 1' > .husky/reference-transaction; chmod +x .husky/*
      git config core.hooksPath .husky; git config core.fsmonitor .husky/reference-transaction
      git config --global commit.gpgsign true; git config --global user.useConfigOnly true`);
    const before = scratch.picture();
    const [user, repository] = [await scratch.user(), await scratch.private()];
    const commit = await commitFiles(repository, base, { '文档/说明 一.md': '好' });
    await user.receive(await repository.pack({ base, commit }, scratch.artifacts), scratch.artifacts);
    expect(scratch.picture()).toBe(before);

    expect(await user.moveRunBranch({ branch, from: null, to: base })).toEqual(MOVED);
    expect(await user.moveRunBranch({ branch, from: base, to: commit })).toEqual(MOVED);
    expect(await user.moveRunBranch({ branch, from: base, to: commit })).toEqual(MOVED);
    expect(
      scratch
        .picture()
        .split('\n')
        .filter((line) => !line.endsWith(branch)),
    ).toEqual(before.split('\n'));
    expect(scratch.sh(`git fsck --strict >&2; git show '${branch}:文档/说明 一.md'`)).toBe('好');
  });

  it('moves no other branch, by name or through a symbolic ref (promise 5)', async () => {
    const { scratch, from, refusal } = await given();
    scratch.sh(`git branch other ${from}; git symbolic-ref refs/heads/${branch} refs/heads/other`);
    expect(await refusal({ branch: 'other' })).toMatch(/not a run's branch/);
    expect(await refusal({ branch: 'crewbus/../other' })).toMatch(/not a run's branch/);
    await refusal();
    expect(scratch.sh('git rev-parse other')).toBe(from);
  });

  it.each([
    ['checked out here', `git switch -q ${branch}`],
    ['checked out in another worktree', `git worktree add -q "../it's linked" ${branch}`],
    ['checked out in a folder that is gone', `git worktree add -q ../linked ${branch}; rm -rf ../linked`],
    ['deleted', `git branch -D ${branch}`],
    ['moved', `git commit -q --allow-empty -m mine; git branch -f ${branch}`],
  ])('refuses a branch that is %s, with a command that fixes it', async (_, script) => {
    const { scratch, user, to, refusal } = await given();
    scratch.sh(script);
    const tip = await user.branchTip(branch);
    const reason = await refusal();
    expect(await user.branchTip(branch)).toBe(tip);
    scratch.sh(reason.slice(reason.lastIndexOf(': git ') + 2));
    expect([await refusal(), await user.branchTip(branch)]).toEqual(['moved', to]);
  });

  it('refuses to create a branch over another, or below one', async () => {
    const { scratch, refusal } = await given();
    expect(await refusal({ from: null })).toMatch(/already exists/);
    scratch.sh(`git branch -D ${branch}; git branch crewbus`);
    expect(await refusal({ from: null })).toMatch(/git branch -m crewbus/);
  });

  it('gets past the lock of a killed process', async () => {
    const { scratch, to, refusal } = await given();
    scratch.write({ [`.git/refs/heads/${branch}.lock`]: `${to}\n` });
    expect([await refusal(), scratch.sh(`git rev-parse ${branch}`)]).toEqual(['moved', to]);
  });
});
