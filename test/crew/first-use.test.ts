import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { newProject } from '../support/crew.ts';

test("`init` writes the project's own commands, and `doctor` gives the fix for what is missing", async () => {
  const project = newProject({
    files: {
      'package.json': { scripts: { test: 'node --test' }, dependencies: { left: '1.0.0' } },
      'package-lock.json': {},
    },
  });
  expect((await project.crewbus('init')).code).toBe(0);
  const read = (name) => readFileSync(`${project.repo}/${name}`, 'utf8');
  expect(parse(read('crewbus.yaml'))).toMatchObject({ setup: ['npm ci'], merge_rules: { auto_verify: ['npm test'] } });
  expect(JSON.parse(read('.crewbus.schema.json')).properties).toHaveProperty('merge_rules');
  expect(await project.crewbus('init')).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });

  const problems = (await project.json(['doctor'], 1)).filter(({ level }) => level === 'problem');
  expect(problems.map(({ text }) => text).join('\n')).toMatch(/claude.*install/is);

  project.write({ 'crewbus.yaml': 'agents: [{ name: a, command: ["true"] }]\n' });
  expect(await project.json(['doctor'])).toEqual(
    expect.arrayContaining([
      { subject: 'NATS', level: 'ok', text: expect.stringContaining('nats-server') },
      { subject: 'team', level: 'warning', text: expect.stringContaining('NO CHECKS') },
    ]),
  );
});
