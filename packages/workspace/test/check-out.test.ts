import { statSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ScratchRepository, scopeOf, slotOn } from './scratch-workspace.ts';

const FILES = { a: 'a\n', '文档/说明 一.md': '好\n', '.gitignore': '*.log\n.env\n' };
const LISTING = ['.gitignore', 'a', '文档', '文档/说明 一.md'];

describe('checkOut', () => {
  it.each([
    ['files of every kind', 'echo b > a; touch new x.log; mkfifo pipe; git init -q 文档; git init -q nested'],
    ['locks and a damaged index', 'touch .git/index.lock ../repository.git/index.lock; echo > ../repository.git/index'],
    ['read-only folders', 'mkdir -p x/y; touch x/y/z; echo b > 文档/*; chmod 0 x/y x; chmod 500 文档 .'],
    ['a deleted folder', 'cd ..; rm -rf work'],
    ['a link for the worktree', 'cd ..; rm -rf work; ln -s ../outside work'],
    ['links for folders', 'rm -rf a 文档 .git; for name in 文档 .git; do ln -s ../../outside $name; done; mkdir a'],
  ])('leaves the exact tree after %s, and follows no link', async (_, script) => {
    const scratch = new ScratchRepository(FILES);
    scratch.write({ '../outside/kept': 'kept' });
    const slot = await slotOn(scratch);
    await slot.checkOut();
    slot.sh(script);
    await slot.checkOut();
    expect(slot.listing()).toEqual(LISTING);
    expect(slot.sh('cat a 文档/*; git status --porcelain --ignored; git rev-parse @')).toBe(`a\n好\n${scratch.head()}`);
    expect(scratch.sh('ls -A ../outside')).toBe('kept');
  });

  it.each([
    ['a new file', 'touch 文档/new'],
    ['a folder in place of a file', 'rm 文档/*; mkdir -p "文档/说明 一.md/.git"'],
    [
      'a new file, with the time of its folder put back',
      'touch -r 文档 ../then; touch 文档/new; touch -r ../then 文档',
    ],
  ])('finds %s in a folder that had long been tidy', async (_, script) => {
    const slot = await slotOn(new ScratchRepository(FILES));
    await slot.checkOut();
    const folder = path.join(slot.workspace.path, '文档');
    // Until the file system's clock has moved on, as it would have in the time that is skipped below.
    await vi.waitUntil(() => {
      slot.sh('touch ../clock');
      return statSync(path.join(folder, '../../clock')).ctimeMs > statSync(folder).ctimeMs;
    });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    await slot.checkOut();
    slot.sh(script);
    await slot.checkOut();
    expect(slot.listing()).toEqual(LISTING);
    expect(slot.sh('cat 文档/*')).toBe('好');
  });

  it.each([
    ['files that come, change and go', 'git rm -rq 文档; echo b > a; mkdir new; echo n > new/file'],
    ['a file that becomes a folder, and the reverse', 'git rm -rq a 文档; mkdir a; echo b > a/b; echo c > 文档'],
    ['new attributes', 'echo "a eol=crlf" > .gitattributes; chmod +x 文档/*'],
  ])('gives a worktree that was warmed up the same files as a new one, after %s', async (_, script) => {
    const scratch = new ScratchRepository(FILES);
    const [warm, cold] = [await slotOn(scratch), await slotOn(scratch, {}, 'cold')];
    await warm.checkOut();
    warm.sh('echo dirt >> .gitignore; touch stray');
    await warm.workspace.warmUp(scratch.head());
    scratch.sh(`${script}; git add -A; git commit -qm next`);
    const pictures = [];
    for (const slot of [warm, cold]) {
      await slot.checkOut();
      pictures.push(
        slot.sh('find . -name .git -prune -o -type f -exec cksum {} + | sort; git status -s; git ls-files -s'),
      );
    }
    expect(pictures[0]).toBe(pictures[1]);
  });

  it('trusts a worktree that was warmed up for one job only', async () => {
    const scratch = new ScratchRepository(FILES);
    const slot = await slotOn(scratch);
    await slot.workspace.warmUp(scratch.head());
    await slot.checkOut();
    slot.sh('echo dirt > a');
    await slot.checkOut();
    expect(slot.sh('cat a')).toBe('a');
  });

  it('looks at all files again after a job that held a warm worktree without checking anything out', async () => {
    const scratch = new ScratchRepository(FILES);
    const slot = await slotOn(scratch);
    await slot.workspace.warmUp(scratch.head());
    slot.sh('echo dirt > a; touch stray');
    await slot.workspace.release();
    await slot.workspace.warmUp(scratch.head());
    await slot.checkOut();
    expect(slot.sh('cat a')).toBe('a');
    expect(slot.listing()).toEqual(LISTING);
  });

  it("lets an agent's git work, and reach nobody (promise 5)", async () => {
    const scratch = new ScratchRepository(FILES);
    scratch.sh('git config --global commit.gpgsign true; git config --global core.hooksPath "$HOME/hooks"');
    scratch.sh('mkdir ../hooks; printf "#!/bin/sh\nexit 1" > ../hooks/pre-commit; chmod +x ../hooks/*');
    const before = scratch.picture();
    const slot = await slotOn(scratch);
    await slot.checkOut();
    slot.sh(`echo x > a; git commit -qam x; git push -q; git pull -q; git push -qf origin @:refs/heads/main; git tag v1
      git switch -qc main; echo y > a; git stash -q; git config user.name agent; git worktree add -q linked; git gc -q`);
    await slot.checkOut();
    expect(slot.sh('git stash list; git tag; git branch --format="%(refname)"; git config user.name')).toBe(
      'refs/heads/work\nCrewbus',
    );
    expect(scratch.picture()).toBe(before);
  });

  it("keeps git from the user's repository above it once .git is gone (promise 5)", async () => {
    const scratch = new ScratchRepository(FILES);
    const slot = await slotOn(scratch, {}, `${scratch.root}/state/slot`);
    await slot.checkOut();
    expect(() => slot.sh('rm -rf .git; git branch escaped')).toThrow(/not a git repository/);
  });

  it("obeys .gitattributes as they change, and not the user's autocrlf", async () => {
    const scratch = new ScratchRepository({ 'a.txt': 'a\n', 'b.bat': 'b\n', 'old.bat': 'old\r\n' });
    const slot = await slotOn(scratch);
    const plain = scratch.head();
    scratch.sh('echo "*.bat text eol=crlf" > .gitattributes; git add .gitattributes; git commit -qm attributes');
    scratch.sh('git config --global core.autocrlf true');
    await slot.checkOut({ commit: plain });
    await slot.checkOut();
    expect(slot.sh('cat b.bat a.txt; touch old.bat; printf "c\\r\\n" | tee c.bat > c.txt')).toBe('b\r\na');
    expect(await slot.filesOf(await slot.change())).toEqual({ 'c.bat': 'c\n', 'c.txt': 'c\r\n' });
  });

  it('copies files that are never committed, and removes them on release', async () => {
    const scratch = new ScratchRepository(FILES);
    scratch.write({ a: 'dirty', '.env': 'A=1', 'keys/deep/k': 'k', 'x/y.log': 'y', 'node_modules/z.log': 'z' });
    const slot = await slotOn(scratch, { copy: ['.env', 'keys', '**/*.log', 'missing', 'a', 'a/b', '../**'] });
    await slot.checkOut();
    expect(slot.sh('cat a .env keys/deep/k x/y.log; test ! -e node_modules')).toBe('a\nA=1ky');
    slot.sh('rm .gitignore; git add -Af; git commit -qm all');
    expect((await slot.change()).paths).toEqual(['.gitignore']);
    slot.sh(`rm -r keys; ln -s '${scratch.root}/keys' keys`);
    await slot.workspace.release();
    expect(slot.listing()).toEqual(['a', 'keys', 'x', '文档', '文档/说明 一.md']);
    expect(scratch.read('keys/deep/k')).toBe('k');
  });

  it('carries earlier work to a new tip, without what was out of scope', async () => {
    const scratch = new ScratchRepository(FILES);
    const first = await slotOn(scratch);
    await first.checkOut();
    first.sh('echo mine > new; rm a; echo x > stray');
    const earlier = { change: await first.change(), scope: scopeOf({ files: ['new'] }) };
    scratch.commit('echo landed > b');

    const slot = await slotOn(scratch, {}, 'other');
    const files = [{ path: 'api/orders.log', content: 'contract' }];
    expect(await slot.checkOut({ earlier, files })).toEqual({ conflicts: [], dropped: ['a', 'stray'] });
    expect(slot.sh('git status --porcelain; cat a b')).toBe('A  api/orders.log\nA  new\na\nlanded');
    expect(await slot.filesOf(await slot.change())).toEqual({ 'api/orders.log': 'contract', new: 'mine\n' });
  });

  it('reports a conflict until its markers are gone, over any number of attempts', async () => {
    const scratch = new ScratchRepository(FILES);
    const slot = await slotOn(scratch);
    await slot.checkOut();
    slot.sh('echo mine > a');
    let change = await slot.change();
    scratch.commit('echo landed > a');
    for (let attempt = 0; attempt < 2; attempt++) {
      expect((await slot.checkOut({ earlier: { change, scope: scopeOf() } })).conflicts).toEqual(['a']);
      expect((await slot.collect()).fault).toMatchObject({ cause: 'result', reason: 'conflict markers are left in a' });
      change = await slot.change();
    }
    slot.sh('grep -v "^[<=>]" a > b; mv b a; echo "<<<<<<< HEAD" > guide');
    expect((await slot.collect()).fault).toBeNull();
    expect(slot.sh('cat a')).toBe('landed\nmine');
  });

  it('hides files from the agent and its git, but not from setup, the change or the checks', async () => {
    const scratch = new ScratchRepository(FILES);
    scratch.write({ '.env': 'A=1' });
    const slot = await slotOn(scratch, { copy: ['.env'], setup: ['cat .env 文档/*'] });
    await slot.checkOut({ hidden: ['文档/**', '.env'] });
    expect((await slot.setUp()).kind).toBe('passed');
    expect(slot.listing()).toEqual(['.gitignore', 'a']);
    expect(slot.sh('git status --porcelain; git reset -q --hard; git log --all -p; git ls-files -z')).not.toContain(
      '好',
    );
    expect(slot.sh('git status --porcelain; echo x > a; git stash -q')).toBe('');
    expect((await slot.change()).paths).toEqual(['a']);
    expect((await slot.verify('cat .env 文档/* && grep x a')).kind).toBe('passed');
  });
});
