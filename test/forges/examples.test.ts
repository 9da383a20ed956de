import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

const EXAMPLES = `${import.meta.dirname}/../../examples/review`;

function lint(program, args, input = '') {
  const { status, stdout, stderr } = spawnSync(program, args, {
    input,
    encoding: 'utf8',
    env: { PATH: process.env.CREWBUS_TEST_FORGES },
  });
  return { status, said: stdout + stderr };
}

test('the GitHub workflow passes actionlint, which would find a wrong expression', () => {
  const workflow = readFileSync(`${EXAMPLES}/github-workflow.yml`, 'utf8');
  expect(lint('actionlint', ['-'], workflow)).toEqual({ status: 0, said: '' });
  expect(lint('actionlint', ['-'], workflow.replace('runner.temp', 'runner.tmp')).status).toBe(1);
});

test("the hook and the GitLab job's script pass shellcheck", () => {
  expect(lint('shellcheck', [`${EXAMPLES}/pre-push`])).toEqual({ status: 0, said: '' });
  const { before_script, script } = parse(readFileSync(`${EXAMPLES}/gitlab-job.yml`, 'utf8'))['crewbus-review'];
  const lines = [...before_script, ...script];
  expect(lines.filter((line) => typeof line !== 'string')).toEqual([]);
  expect(lint('shellcheck', ['--shell=sh', '-'], lines.join('\n'))).toEqual({ status: 0, said: '' });
});
