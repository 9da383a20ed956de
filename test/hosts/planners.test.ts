import { expect, test } from 'vitest';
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
