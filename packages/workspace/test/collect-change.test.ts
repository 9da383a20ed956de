import { describe, expect, it, vi } from 'vitest';
import { ScratchRepository, scopeOf, slotOn } from './scratch-workspace.ts';

const WORK = 'echo x > a; rm b; echo 好 > "新 [1]*"';
const COMMIT = `${WORK}; git add -A; git commit -qm work`;
const WORKED = { a: 'x\n', b: null, '新 [1]*': '好\n' };
const KEY = 'dummy-7f3a9c1e5b2d8046';

describe('collect', () => {
  it.each([
    ['left it uncommitted', WORK],
    ['committed and pushed it', `${COMMIT}; git push -q`],
    ['stashed it', `${WORK}; git stash -qu`],
    ['left it on another branch', `git switch -qc topic/x; ${COMMIT}; git switch -q work; git gc -q`],
    ['left it on a detached HEAD', `git switch -q --detach; ${COMMIT}; git switch -q work`],
    ['did it in a worktree of its own', `git worktree add -q ../../own; cd ../../own; ${COMMIT}`],
    ['stashed an experiment first', `echo y > c; git stash -qu; ${WORK}`],
    ['removed .git', `${COMMIT}; rm -rf .git`],
    [
      'told its git to overlook it (promise 3)',
      `git update-index --assume-unchanged a b; echo '*' > .git/info/exclude; git config core.worktree /x; ${WORK}`,
    ],
  ])('takes the work, after a restart, of an agent that %s', async (_, script) => {
    const scratch = new ScratchRepository();
    const crashed = await slotOn(scratch);
    await crashed.checkOut();
    crashed.sh(script);
    const slot = await slotOn(scratch);
    const change = await slot.change();
    expect(await slot.filesOf(change)).toEqual(WORKED);
    expect(await slot.workspace.repository.parentsOf(change.commit)).toEqual([scratch.head()]);
    await (await scratch.private()).receive(change, scratch.artifacts);
  });

  it.each([
    ['did nothing', 'touch a; mkdir empty'],
    ['looked at an old commit', 'git switch -qc old @~; git switch -q work'],
    ['threw its commit away', `${COMMIT}; git reset -q --hard @~`],
    ['dropped its stash', `${WORK}; git stash -qu; git stash drop -q`],
    ['wrecked its objects', `${WORK}; git stash -qu; rm -rf .git/objects`],
    ['put a link in place of the worktree', 'cd ..; rm -rf work; ln -s .. work'],
  ])('finds no change when the agent %s', async (_, script) => {
    const scratch = new ScratchRepository();
    scratch.commit('echo c > c');
    const slot = await slotOn(scratch);
    expect(await slot.collect()).toEqual({ change: null, fault: null });
    await slot.checkOut();
    slot.sh(script);
    expect(await slot.collect()).toEqual({ change: null, fault: null });
  });

  it('finds earlier work that went into a stash with the new', async () => {
    const slot = await slotOn(new ScratchRepository());
    await slot.checkOut();
    slot.sh('echo c > c');
    await slot.checkOut({ earlier: { change: await slot.change(), scope: scopeOf() } });
    slot.sh(`${WORK}; git stash -qu`);
    expect(await slot.filesOf(await slot.change())).toEqual({ ...WORKED, c: 'c\n' });
  });

  it('takes nested repositories for plain files, and sees changes of type and mode', async () => {
    const slot = await slotOn(new ScratchRepository({ a: '', b: '', 'src/c': '', 'lib/d': '', '.gitignore': '*.log' }));
    await slot.checkOut();
    slot.sh(`git init -q app; git init -q app/inner; echo 1 > app/inner/x; touch app/x.log; mkfifo pipe
      rm a; git init -q a; echo 2 > a/y; chmod +x b; mv src moved; ln -s moved src; rm -r lib; echo 3 > lib`);
    expect(await slot.filesOf(await slot.change())).toEqual({
      ...{ a: null, 'a/y': '2\n', 'app/inner/x': '1\n', b: '', lib: '3\n', 'lib/d': null },
      ...{ 'moved/c': '', src: 'moved', 'src/c': null },
    });
  });

  // macOS refuses to create such a name.
  it.runIf(process.platform === 'linux')('takes any name as text, and faults one that is not UTF-8', async () => {
    const slot = await slotOn(new ScratchRepository());
    await slot.checkOut();
    slot.sh(`touch ./-x ':(top)' 'two\nlines' "$(printf 'caf\\351')"`);
    const { change, fault } = await slot.collect();
    expect(change?.paths).toEqual(['-x', ':(top)', 'two\nlines']);
    expect(fault?.reason).toBe('a file name is not UTF-8: caf\uFFFD');
    await slot.checkOut();
    expect(slot.listing()).toEqual(['a', 'b']);
  });

  it('masks a secret in content, paths and links before git stores any of it', async () => {
    const scratch = new ScratchRepository();
    vi.stubEnv('SHOP_API_KEY', KEY);
    const slot = await slotOn(scratch, { env: ['SHOP_API_KEY'] });
    await slot.checkOut();
    slot.sh(`printf 'key=${KEY};\\0' > a; mkdir ${KEY}; echo x > ${KEY}/x; ln -s ${KEY} link; git stash -qu`);
    const { change, fault } = await slot.collect();
    expect(await slot.filesOf(change)).toEqual({ a: 'key=[secret];\0', '[secret]/x': 'x\n', link: '[secret]' });
    expect(fault?.cause).toBe('secret');
    expect(JSON.stringify([change, fault, slot.listing()])).not.toContain(KEY);
    expect(slot.sh('git -C ../repository.git cat-file --batch-all-objects --batch')).not.toContain(KEY);
  });

  it("catches a copied file's secret, but not a value that the base already holds", async () => {
    const scratch = new ScratchRepository({ example: 'TOKEN=dummy-public-1234567890\n' });
    scratch.write({ '.env': `TOKEN=dummy-public-1234567890\nAPI_KEY=${KEY}\n` });
    const slot = await slotOn(scratch, { copy: ['.env'] });
    await slot.checkOut();
    slot.sh('cp example second');
    expect((await slot.collect()).fault).toBeNull();
    slot.sh('cp .env leak');
    expect((await slot.collect()).fault?.reason).toBe('the change holds a secret, in leak');
  });
});
