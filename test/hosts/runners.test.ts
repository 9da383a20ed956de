import { expect, test } from 'vitest';
import { eventually, waitFor } from '../support/crew.ts';
import { newDeployment } from './deployment.ts';

test('runners with no repository join and leave a run, and SIGTERM lets their jobs end', async () => {
  const project = await newDeployment({ files: { '.gitignore': '.env\n' } });
  project.write({ '../own/.env': 'the first host', '.env': "the merger's" });
  project.planned(
    {
      a: `echo $HOST_NAME > a; grep -c first .env >> a; echo yes > "$BOARD/a"; ${waitFor('go')}`,
      b: { script: 'cat a > b; echo $HOST_NAME >> b; git log --oneline | wc -l >> b', depends_on: ['a'] },
    },
    {
      env: ['HOST_NAME'],
      copy: ['.env'],
      merge_rules: { auto_verify: ['grep -q merger .env'], attempt_verify: ['true'] },
    },
  );
  const copyFrom = ['--copy-from', `${project.root}/own`];
  const [first] = await Promise.all([project.runner('first', copyFrom), project.planner(), project.merger()]);
  const runId = await project.submit();
  await eventually(() => project.posted('a')).toBe('yes');

  first.child.kill('SIGTERM');
  await eventually(async () => (await project.http('/api/runners'))[0].slots).toBe(0);
  project.post('go');
  expect(await first.ended).toBe(0);
  expect(await project.http('/api/runners')).toEqual([]);

  await project.runner('second');
  const { branch, ...summary } = await project.done(runId);
  expect(summary.tasks.map(({ state, reason }) => reason ?? state)).toEqual(['DONE', 'DONE']);
  expect(project.fileAt(branch, 'b').split(/\s+/)).toEqual(['first', '1', 'second', '2']);
  expect(await project.logged(runId, 'task_assigned')).toHaveLength(2);
});
