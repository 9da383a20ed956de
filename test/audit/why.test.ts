import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkedBy, newProject } from '../support/crew.ts';
import { Frozen, fixture } from './support/frozen.ts';

const FILE = 'la "carte": 单';

test('a line is traced to its task on the branch, after a squash, and once the branch is gone', async () => {
  const project = newProject({ files: { [FILE]: 'by hand\n' } });
  const adds = (line, more) => ({
    script: `for file in la*; do echo ${line} >> "$file"; done`,
    files: ['la*'],
    ...more,
  });
  const tasks = {
    soup: adds('soup', { title: 'Add soup', as: { model: 'small' } }),
    tea: adds('tea', { depends_on: ['soup'] }),
  };
  const run = await project.json(project.planned(tasks, checkedBy('true')));
  const [soup, tea] = run.tasks.map(({ commit }) => commit);

  const trace = await project.json(['why', `${FILE}:2`, '--rev', run.branch]);
  expect(trace).toMatchObject({ text: 'soup', commit: soup, blamed_commit: soup, run_id: run.run_id, landed: null });
  expect(trace.task).toMatchObject({
    id: 'soup',
    agent: 'soup-agent',
    model: 'small',
    checks: [{ outcome: 'passed' }],
  });
  expect(readFileSync(trace.task.brief, 'utf8')).toContain('Add soup');
  expect(project.git('log', '-1', '--format=%B', soup)).toContain(`Crewbus-Approval: ${trace.task.approval.hash}`);

  project.commit({ [FILE]: 'by hand\n', other: 'moved on\n' });
  const { landed } = await project.json(['land', '--squash']);
  project.git('branch', '-D', run.branch);
  project.git('reflog', 'expire', '--expire=now', '--all');
  project.git('gc', '--quiet', '--prune=now');
  project.git('mv', FILE, 'menu');
  project.commit({ menu: 'heading\nby hand\nsoup\ntea\n' });
  project.write({ menu: 'heading\nby hand\nsoup\ntea\ndraft\n' });

  const { stdout } = await project.crewbus('why', 'menu:3:7');
  expect(stdout).toMatch(/^menu:3: soup\n.*^Task +soup: Add soup$.*^Landed +on main .* by Tester/ms);
  expect(await project.json(['why', 'menu:4'])).toMatchObject({ commit: tea, blamed_commit: landed.commit });
  for (const [target, code, reason] of [
    ['menu:2', 1, 'which Crewbus did not make'],
    ['menu:5', 1, 'is not committed'],
    ['menu:6', 2, 'has only 5 lines'],
    ['menu', 2, 'is not FILE:LINE'],
  ]) {
    expect(await project.crewbus('why', target)).toMatchObject({ code, stderr: expect.stringContaining(reason) });
  }
});

test('a contract and a cherry-pick are traced, and a trailer that was only typed is not believed', async () => {
  const project = await new Frozen().layLog();
  const run = await project.json(['replay', '--from', fixture('export.tar'), '--into', '../rebuilt']);
  const git = (...args) =>
    project.git('-C', '../rebuilt', '-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args);
  const why = (target) => ['why', target, '--repo', '../rebuilt'];
  expect(await project.json(why('.agent/contracts/menu.md:1'))).toMatchObject({ task: null, planned_by: 'person' });

  const { commit } = run.tasks.find(({ id }) => id === 'menu');
  git('switch', '--quiet', 'base');
  git('cherry-pick', commit);
  expect(await project.json(why('menu:2'))).toMatchObject({ commit, task: { id: 'menu', attempt: 2 } });

  project.write({ '../rebuilt/menu': 'soup\nbread\ncake\n' });
  git('commit', '--quiet', '--all', `--reuse-message=${commit}`);
  const forged = await project.crewbus(...why('menu:3'));
  expect(forged).toMatchObject({ code: 1, stderr: expect.stringContaining('no task of that run wrote the line') });
});
