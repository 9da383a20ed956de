import { expect, test } from 'vitest';
import { revertsOn } from '../../src/index.ts';
import { ScratchRepository } from '../scratch-repository.ts';

const task = (id) =>
  `echo ${id} > ${id}; git add -A; git commit -q -m "Write ${id}" -m "Crewbus-Run: r\nCrewbus-Task: ${id}"`;

function withRun() {
  const scratch = new ScratchRepository();
  scratch.sh(`git checkout -q -b crewbus/r; ${task('x')}; ${task('y')}; git checkout -q main`);
  return scratch;
}

async function found(scratch) {
  const reverts = await revertsOn(await scratch.user(), ['main', 'gone']);
  return reverts.map(({ reverted, by }) => [reverted.id, reverted.trailers('Task').sort(), by.id]);
}

test.each([
  ['a fast-forward', 'git merge -q crewbus/r', '', ['y']],
  ['a revert that names a short id', 'git merge -q crewbus/r', '--reference', ['y']],
  ['a squash by hand', 'git merge -q --squash crewbus/r; git commit -q --no-edit', '', ['x', 'y']],
  ['a merge by hand', 'git merge -q --no-ff --no-edit crewbus/r', '-m 1', ['x', 'y']],
  ['a copy', 'git commit -q --allow-empty -m other; git cherry-pick crewbus/r~', '', ['x']],
])('finds the tasks that were reverted: %s', async (_name, landing, flags, tasks) => {
  const scratch = withRun();
  scratch.sh(landing);
  const landed = scratch.head();
  scratch.sh(`git revert --no-edit ${flags} HEAD`);
  expect(await found(scratch)).toEqual([[landed, tasks, scratch.head()]]);
});

test("counts a revert once it is on the branch or on a remote's copy of it", async () => {
  const scratch = withRun();
  scratch.sh('git merge -q crewbus/r; git checkout -q -b try; git revert --no-edit HEAD');
  expect(await found(scratch)).toEqual([]);
  scratch.sh('git update-ref refs/remotes/origin/main HEAD');
  expect(await found(scratch)).toHaveLength(1);
});

test("leaves out reverts of people's own commits, and of commits that the repository lacks", async () => {
  const scratch = withRun();
  scratch.commit('echo mine > mine');
  scratch.sh(
    `git revert --no-edit HEAD; git commit -q --allow-empty -m "This reverts commit ${'1'.repeat(40)}, reversing"`,
  );
  expect(await found(scratch)).toEqual([]);
});
