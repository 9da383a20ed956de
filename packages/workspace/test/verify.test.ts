import { existsSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { ScratchRepository, slotOn } from './scratch-workspace.ts';

const FILES = { a: 'a\n', 'web/package.json': '{}', 'tools/prepare.sh': '', '.gitignore': 'node_modules\n*.log\n' };
const INSTALL = 'mkdir node_modules made; (cd node_modules; touch $(seq 300)); echo x > made/file; echo setup > a';

describe('setUp', () => {
  it('keeps its outputs across jobs and restarts, and out of the change', async () => {
    const scratch = new ScratchRepository(FILES);
    const first = await slotOn(scratch, { setup: [INSTALL] });
    await first.checkOut();
    expect(await first.setUp()).toMatchObject({ kind: 'passed', runs: [{ stage: 'setup', outcome: 'passed' }] });
    first.sh('rm .gitignore; echo mine > made/mine');
    expect((await first.change()).paths).toEqual(['.gitignore', 'made/mine']);

    const slot = await slotOn(scratch, { setup: [INSTALL] });
    await slot.checkOut({ commit: scratch.commit('echo b > b') });
    expect(await slot.setUp()).toEqual({ kind: 'passed', runs: [] });
    expect(slot.sh('cat a; ls made node_modules/300')).toBe('a\nnode_modules/300\n\nmade:\nfile');
  });

  it('runs again when an input changes or an output is gone', async () => {
    const scratch = new ScratchRepository(FILES);
    const slot = await slotOn(scratch, { setup: [`(cd tools && sh prepare.sh); ${INSTALL}`], copy: ['x.log'] });
    const runsAfter = async (script: string) => {
      await slot.checkOut({ commit: scratch.commit(script) });
      const verdict = await slot.setUp();
      return verdict.kind === 'passed' && verdict.runs.length;
    };
    expect(await runsAfter(':')).toBe(1);
    expect(await runsAfter('echo > tools/other.sh')).toBe(0);
    expect(await runsAfter('echo > web/package.json')).toBe(1);
    expect(await runsAfter('echo > tools/prepare.sh')).toBe(1);
    expect(await runsAfter('echo > x.log')).toBe(1);
    expect(await runsAfter('rm -r ../slot/work/node_modules')).toBe(1);
    expect(await runsAfter('mkdir made; echo tracked > made/file')).toBe(1);
    expect(slot.sh('cat made/file')).toBe('tracked');
  });

  it("runs for the agent's new manifest, and puts the agent's files back", async () => {
    const slot = await slotOn(new ScratchRepository(FILES), { setup: [`${INSTALL}; cp web/package.json seen`] });
    await slot.checkOut();
    await slot.setUp();
    slot.sh('echo mine > a; echo new > web/package.json');
    const verdict = await slot.verify('grep mine a && grep new seen');
    expect(verdict).toMatchObject({ kind: 'passed', runs: [{ stage: 'setup' }, { stage: 'check' }] });
    expect((await slot.change()).paths).toEqual(['a', 'web/package.json']);
  });

  it('leaves nothing of a failed setup, and tries it again', async () => {
    const slot = await slotOn(new ScratchRepository(), { setup: ['touch half; echo no network; exit 7'] });
    await slot.checkOut();
    expect(await slot.verify()).toEqual({ kind: 'passed', runs: [] });
    const reason = 'the setup command `touch half; echo no network; exit 7` failed with exit code 7';
    const failed = { kind: 'failed', setback: { cause: 'setup', reason, detail: 'no network\n' } };
    expect([await slot.setUp(), await slot.verify('true')]).toMatchObject([failed, failed]);
    expect(slot.listing()).toEqual(['a', 'b']);
  });
});

describe('verify', () => {
  it('stops at the first failure, with masked output and only the variables that it was given', async () => {
    const scratch = new ScratchRepository();
    vi.stubEnv('SHOP_API_KEY', 'dummy-7f3a9c1e5b2d8046');
    vi.stubEnv('UNRELATED', 'leaked');
    const slot = await slotOn(scratch, { env: ['SHOP_API_KEY'] });
    await slot.checkOut();
    const verdict = await slot.verify('test "$PORT" -gt 0', 'echo $CI $SHOP_API_KEY $UNRELATED\nexit 3', 'true');
    if (verdict.kind !== 'failed') throw new Error(verdict.kind);
    expect(verdict.setback).toEqual({
      cause: 'checks',
      reason: 'the check `echo $CI $SHOP_API_KEY $UNRELATED exit 3` failed with exit code 3',
      detail: 'true [secret]\n',
    });
    expect(verdict.runs.map((run) => run.exit_code)).toEqual([0, 3]);
    expect(await Promise.all(verdict.runs.map((run) => scratch.artifacts.text(run.output)))).toEqual([
      '',
      'true [secret]\n',
    ]);
  });

  it('ends a check that runs out of time', async () => {
    const slot = await slotOn(new ScratchRepository(), { check_timeout_seconds: 0.1 });
    await slot.checkOut();
    expect(await slot.verify('sleep 300')).toMatchObject({
      runs: [{ outcome: 'timed_out', exit_code: null }],
      setback: { reason: expect.stringContaining('timed out') },
    });
  });

  it('checks the collected commit, without the ignored files that the agent left', async () => {
    const slot = await slotOn(new ScratchRepository(FILES));
    await slot.checkOut();
    slot.sh('echo x > a; touch needed.log; rm -rf .git');
    const { commit } = await slot.change();
    expect((await slot.verify(`test ! -e needed.log && test $(git rev-parse @) = ${commit}`)).kind).toBe('passed');
  });

  it("can be aborted, and a salvage meanwhile takes the agent's work without the check's traces", async () => {
    const scratch = new ScratchRepository();
    const slot = await slotOn(scratch);
    await slot.checkOut();
    slot.sh('echo x > a');
    await slot.collect();
    const { workspace, preparation } = slot;
    const abort = new AbortController();
    const verdict = workspace.verify({ commands: ['touch trace; sleep 300'], preparation, signal: abort.signal });
    await vi.waitUntil(() => existsSync(`${workspace.path}/trace`), 30_000);
    const salvaged = await (await slotOn(scratch)).change();
    abort.abort();
    expect([salvaged.paths, await verdict]).toEqual([['a'], { kind: 'aborted' }]);
  });
});
