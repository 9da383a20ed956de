import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, newProject, signal, statesOf, taskIn, waitFor } from '../support/crew.ts';

/** The first attempt writes half of its work and waits, with a child that ignores SIGTERM. A later one finishes. */
const HALF_THEN_WAIT = `if [ -e a ]; then echo second >> a; else
  echo first > a; (trap "" TERM; exec sleep 600) & echo $! > "$BOARD/child"; ${waitFor('never')}; fi`;

async function midAttempt(team = {}) {
  const project = newProject();
  const running = project.start(...project.planned({ a: HALF_THEN_WAIT }, { max_retry_steps: 1, ...team }), '--json');
  await eventually(() => project.posted('child')).not.toBe('');
  const child = Number(project.posted('child'));
  return { project, running, isChildAlive: () => project.isAlive(child) };
}

test('a runner that is killed takes its agents with it, and its work is salvaged at no cost to the task', async () => {
  const { project, running, isChildAlive } = await midAttempt();
  signal(project.pidOf('runner'), 'SIGKILL');
  const run = JSON.parse((await running.ended).stdout);
  expect(project.fileAt(run.branch, 'a')).toBe('first\nsecond');
  expect(taskIn(run, 'a')).toMatchObject({ state: 'DONE', attempts: 1 });
  expect(isChildAlive()).toBe(false);
});

test('Ctrl-C stops everything and keeps the work, and another run does not wake the stopped one', async () => {
  const { project, running, isChildAlive } = await midAttempt();
  running.child.kill('SIGINT');
  const { code, stdout } = await running.ended;
  expect([code, project.processes(), isChildAlive()]).toEqual([130, [], false]);

  const { run_id } = JSON.parse(stdout);
  await project.json(project.planned({ other: 'echo > other' }));
  expect((await project.json(['status', '--run', run_id])).status).toBe('waiting');
  expect(project.fileAt((await project.json(['resume', '--run', run_id])).branch, 'a')).toBe('first\nsecond');
});

test('`cancel` ends a run for good, and keeps its work', async () => {
  const { project, running, isChildAlive } = await midAttempt();
  await project.json(['cancel']);
  expect((await running.ended).code).toBe(1);
  await eventually(isChildAlive).toBe(false);
  expect((await project.json(['resume'], 1)).status).toBe('cancelled');
  expect((await project.crewbus('diff', 'a')).stdout).toContain('+first');
});

test('a frozen runner that wakes after its lease has ended lands nothing of its own', async () => {
  const project = newProject();
  const script = `echo $CREWBUS_ATTEMPT > a; echo yes > "$BOARD/started"; ${waitFor('go')}`;
  const running = project.json(project.planned({ a: script }, { lease_seconds: 2 }));
  await eventually(() => project.posted('started')).toBe('yes');
  const runner = project.pidOf('runner');
  signal(runner, 'SIGSTOP');
  project.post('go');
  await eventually(() => project.events('lease_revoked')).toHaveLength(1);
  signal(runner, 'SIGCONT');

  const run = await running;
  expect([project.fileAt(run.branch, 'a'), project.git('rev-list', '--count', `main..${run.branch}`)]).toEqual([
    '2',
    '1',
  ]);
});

test('a task that takes its runner down every time ends BLOCKED, and the run ends', async () => {
  const project = newProject();
  const running = project.json(
    project.planned({ a: `echo $CREWBUS_ATTEMPT > "$BOARD/attempt"; ${waitFor('never')}` }),
    3,
  );
  for (const attempt of ['1', '2', '3', '4', '5']) {
    await eventually(() => project.posted('attempt')).toBe(attempt);
    signal(project.pidOf('runner'), 'SIGKILL');
  }
  expect(taskIn(await running, 'a')).toMatchObject({
    state: 'BLOCKED',
    attempts: 0,
    reason: expect.stringContaining('runner went down'),
  });
});

test('a damaged artifact stops the run with its name, and the run goes on once it is restored', async () => {
  const project = newProject();
  const run = await project.json(
    project.planned({ a: 'echo x >> a; test $CREWBUS_ATTEMPT != 1' }, { max_retry_steps: 1 }),
    3,
  );
  const [{ change }] = await project.events('attempt_finished');
  const { sha256 } = change.bundle;
  const file = `${project.state}/artifacts/${sha256.slice(0, 2)}/${sha256}`;
  const sound = readFileSync(file);
  writeFileSync(file, 'rot');
  await project.json(['retry', 'a']);

  expect(await project.json(['resume'], 1)).toMatchObject({ head: run.base, reason: expect.stringContaining(sha256) });
  writeFileSync(file, sound);
  expect(statesOf(await project.json(['resume']))).toEqual({ a: 'DONE' });
});
