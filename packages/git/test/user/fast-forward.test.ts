import { describe, expect, it } from 'vitest';
import { ScratchRepository } from '../scratch-repository.ts';

async function given() {
  const scratch = new ScratchRepository({ a: 'a\n', b: 'b\n', '.gitignore': '*.log\n' });
  const from = scratch.head();
  const to = scratch.commit('git switch -qc run; echo new > a; echo new > c; echo new > x.log; git add -f x.log');
  scratch.sh('git switch -q main; git config merge.autoStash true; git config branch.main.mergeOptions --squash');
  const user = await scratch.user();
  return { scratch, to, from, land: (move = {}) => user.fastForward({ branch: 'main', from, to, ...move }) };
}

describe('fastForward', () => {
  it('updates the working tree, runs no hook, and leaves unrelated work as it is', async () => {
    const { scratch, to, land } = await given();
    scratch.sh(`echo staged > b; git add b; echo unstaged > b; echo loose > d; mkdir .git/hooks
      printf '#!/bin/sh\ntouch hook-ran' > .git/hooks/post-merge; chmod +x .git/hooks/*`);
    expect([await land(), await land()]).toEqual([{ kind: 'moved' }, { kind: 'moved' }]);
    expect([scratch.head(), scratch.read('a')]).toEqual([to, 'new\n']);
    expect(scratch.sh('git status --porcelain; git show :b; cat b')).toBe('MM b\n?? d\nstaged\nunstaged');
  });

  it.each([
    ['an unstaged change', 'echo mine > a', /\ba\b/],
    ['a staged change', 'echo mine > a; git add a', /\ba\b/],
    ['a deletion', 'rm a', /a is deleted/],
    ['an untracked file', 'echo mine > c', /\bc\b/],
    ['an ignored file', 'echo mine > x.log', /x\.log/],
    ['an ignored folder', 'mkdir x.log; echo mine > x.log/kept', /x\.log/],
    ['a merge', 'git merge -q --no-squash --no-ff --no-commit $(git commit-tree -p @ -m x @^{tree})', /merge --abort/],
    ['a rebase', 'git rebase --root --exec false || true', /rebase --abort/],
    ['a branch that moved', 'git commit -q --allow-empty -m mine', /has moved/],
  ])('refuses to touch %s (promise 5)', async (_, script, reason) => {
    const { scratch, land } = await given();
    scratch.sh(script);
    const picture = () => scratch.sh('git for-each-ref; git ls-files -s; grep -r . . --exclude-dir=.git | sort');
    const before = picture();
    expect(await land()).toEqual({ kind: 'refused', reason: expect.stringMatching(reason) });
    expect(picture()).toBe(before);
  });

  it('updates the linked worktree that has the branch', async () => {
    const { scratch, land } = await given();
    scratch.sh('git switch -q --detach; git worktree add -q ../linked main');
    expect(await land()).toEqual({ kind: 'moved' });
    expect([scratch.read('a'), scratch.read('../linked/a')]).toEqual(['a\n', 'new\n']);
  });

  it('moves a branch that is not checked out, but never backwards', async () => {
    const { scratch, from, to, land } = await given();
    scratch.sh('git switch -q --detach');
    expect(await land()).toEqual({ kind: 'moved' });
    expect(await land({ from: to, to: from })).toMatchObject({ kind: 'refused' });
    expect([scratch.sh('git rev-parse main'), scratch.read('a')]).toEqual([to, 'a\n']);
  });
});
