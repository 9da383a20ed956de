import { expect, test } from 'vitest';
import { newProject, statesOf } from '../support/crew.ts';
import { answers, appends, filesIn, standInClaude } from './stand-in-claude.ts';

const SHAPES = filesIn('packages/config/test/fixtures');

test('team_config.json: its own goal is planned, and the contract that an agent writes binds the next', async () => {
  const team = {
    ...JSON.parse(SHAPES['team_config.json']),
    auto_merge: true,
    merge_rules: {},
    artifacts: {},
  };
  const project = newProject({ files: { '.agent/contracts/menu.md': 'Cakes only' } });
  project.commit({ 'team_config.json': { ...team, sandbox: { writable: [project.board] } } });
  const tasks = [
    { id: 'api', agent: 'orders', files: ['src/**'] },
    { id: 'page', agent: 'pages', files: ['**'], depends_on: ['api'] },
  ];
  standInClaude(project, {
    orchestrator: answers({ tasks }),
    api: `if [ -e src/api ]; then ${appends('api/orders.md', 'POST /orders')}; else ${appends('src/api', 'x')}; fi`,
    page: 'cp api/orders.md page; [ $CREWBUS_ATTEMPT = 2 ] || echo more >> api/orders.md',
  });
  const run = await project.json(['run']);
  expect(project.posted('orchestrator.prompt')).toMatch(/Let a customer order a cake.*负责订单/s);
  expect(project.posted('orchestrator.args')).toContain('--tools=Read,Grep,Glob ');
  expect(project.posted('api.prompt1')).toMatch(/Cakes only.*You must write `api\/orders.md`/s);
  expect(project.posted('api.prompt2')).toContain('the contract api/orders.md was not written');
  expect(project.posted('page.prompt2')).toContain('api/orders.md is a contract');
  expect(project.fileAt(run.head, 'api/orders.md')).toBe('POST /orders');
});

test('a bare graph runs on a role card and a Markdown role, and a result is repaired within its attempt', async () => {
  const project = newProject({ files: { ...SHAPES, '.ai/constraints.yaml': SHAPES['constraints.yaml'] } });
  const agents = ['roles/translator.yaml', 'roles/allergens.md'];
  project.commit({ 'crewbus.yaml': { agents, sandbox: { writable: [project.board] } } });
  const tasks = [
    { id: 1, type: 'translator' },
    { id: 2, type: 'review', agent: 'allergen-check', depends_on: [1] },
  ];
  project.write({ '../graph.json': { tasks } });
  standInClaude(project, {
    1: `case $args in *--resume*) ${answers({ doubts: [{ phrase: 'gateau' }], patch: 'made up' })};;
      *) echo 蛋糕 > menu; ${answers({ doubts: 'none' })};; esac`,
    2: answers({ report: 'No nuts' }),
  });
  const run = await project.json(['run', 'Translate the menu', '--plan', '../graph.json']);
  expect([statesOf(run), run.tasks[0].attempts]).toEqual([{ 1: 'DONE', 2: 'DONE' }, 1]);
  expect(project.posted('1.prompt1')).toMatch(/^# Your hand-off needs repair.*doubts: .*expected array/s);
  expect(project.posted('2.prompt1')).toMatch(
    /Check each label.*Translate the menu.*重量一律用克.*gateau.*\+蛋糕.*"menu"/s,
  );
});
