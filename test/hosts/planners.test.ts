import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually } from '../support/crew.ts';
import { newDeployment } from './deployment.ts';

test('a second planner with a log of its own is refused, and one that takes over from a dead one is not', async () => {
  const project = await newDeployment();
  const first = await project.planner();

  const second = project.launchService('planner', 'second');
  expect(await second.ended).toBe(2);
  expect(second.log).toContain(`with its log in ${project.root}/planner; stop that one first`);

  first.child.kill('SIGKILL');
  await first.ended;
  await project.planner();
  expect(await project.http('/api/runs')).toEqual([]);
});

test('of two planners that take over from a silent one together, only one stays', async () => {
  const project = await newDeployment();
  (await project.planner()).child.kill('SIGSTOP');

  const rivals = ['second', 'third'].map((name) => project.launchService('planner', name, ['--http-port', '0']));
  await eventually(() => rivals.map(({ child }) => child.exitCode)).toContain(2);
});

test('a planner that started while the first was stalled gives way once that one answers', async () => {
  const project = await newDeployment();
  const first = await project.planner();
  first.child.kill('SIGSTOP');
  const second = project.launchService('planner', 'second', ['--http-port', '0']);
  await eventually(() => second.log).toMatch(/"msg":"ready"/);

  first.child.kill('SIGCONT');
  await eventually(() => second.child.exitCode).toBe(2);
  expect(await project.http('/api/runs')).toEqual([]);
});

test('a planner that took over stays when the stalled one is woken only to be stopped', async () => {
  const project = await newDeployment();
  const first = await project.planner();
  first.child.kill('SIGSTOP');
  const second = project.launchService('planner', 'second', ['--http-port', '0']);
  await eventually(() => second.log).toMatch(/"msg":"ready"/);

  // As systemd stops a service.
  first.child.kill('SIGTERM');
  first.child.kill('SIGCONT');
  await first.ended;
  expect(await Promise.race([second.ended, sleep(4000, 'up')])).toBe('up');
});
