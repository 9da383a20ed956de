import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newProject, shell } from '../support/crew.ts';

async function refusal(project, ...args) {
  const { code, stdout, stderr } = await project.crewbus(...args);
  expect([code, stdout, existsSync(`${project.state}/events.db`)], stderr).toEqual([2, '', false]);
  return stderr;
}

test('a missing repository, commit, agent, goal, branch or run is named before anything starts', async () => {
  const project = newProject({ files: {} });
  expect(await refusal(project, 'run', 'A goal')).toContain('has no commit yet');
  project.commit({ a: '' });
  expect(await refusal(project, 'run', 'A goal')).toContain('No agent CLI is installed');
  const team = project.team({ agents: [{ name: 'a', command: shell('true') }] });
  expect(await refusal(project, 'run', ' ', ...team)).toContain('say what is to be done');
  expect(await refusal(project, 'run', 'A goal', '--base', 'nope', ...team)).toContain('no local branch "nope"');
  expect(await refusal(project, 'run', 'A', 'goal', ...team)).toContain('too many arguments');
  expect(await refusal(project, 'status')).toContain('there is no run yet');
  rmSync(`${project.repo}/.git`, { recursive: true });
  expect(await refusal(project, 'run', 'A goal', ...team)).toContain('is not in a git repository');
});

test('a wrong file is refused with its name, the line and the cause', async () => {
  const project = newProject();
  project.write({ 'crewbus.yaml': '\ufeffagents:\r\n  - name: builder\r\n    cli: cluade\r\n' });
  expect(await refusal(project, 'run', 'A goal')).toMatch(/crewbus\.yaml:3: .*"cluade".*did you mean "claude"/);
  project.write({
    'crewbus.yaml': 'agents: [{ name: a, command: ["true"] }]\n',
    'plan.yaml': 'tasks:\n  - id: 1\n    depends_on: [2]\n  - id: 2\n    depends_on: [1]\n',
  });
  expect(await refusal(project, 'run', '--plan', 'plan.yaml')).toMatch(/plan\.yaml:\d: .*1 → 2 → 1/);
  expect(await refusal(project, 'run', '--plan', 'lost.yaml')).toContain('lost.yaml');
});
