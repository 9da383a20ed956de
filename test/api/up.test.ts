import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { signal } from '../support/project.ts';
import { planFor, runRequest, ServedProject, until } from './served-project.ts';

function newProject() {
  const project = new ServedProject();
  onTestFinished(() => project.remove());
  return project;
}

test("up's runs, and what was published while its planner was down, carry on under the next up alone", async () => {
  const project = newProject();
  await project.up();
  const { endpoints } = project;
  expect(statSync(project.endpointsFile).mode & 0o777).toBe(0o600);
  const { run_id } = await project.http('/api/runs', { plan: planFor('waiter') });
  await until(() => project.posted('started'));

  signal(project.pidOf('planner'), 'SIGSTOP');
  const nats = await project.nats();
  nats.publish('crewbus.submit', runRequest('unheard', { plan: planFor('writer', 'b') }));
  const stored = `${project.state}/nats/jetstream/$G/streams/CREWBUS_SUBMISSIONS/msgs/1.blk`;
  await until(() => readFileSync(stored, 'utf8').includes('unheard'));
  project.killAll();
  rmSync(project.endpointsFile);

  await project.json(
    project.planned({ own: 'echo own > own' }, JSON.parse(readFileSync(project.teamFlags[1], 'utf8'))),
  );
  expect(project.posted('started')).toBe('yes');
  expect(await project.json(['runs'])).toHaveLength(2);

  project.post('go');
  await project.up('--port', new URL(endpoints.http_url).port, '--nats-port', new URL(endpoints.nats_url).port);
  expect(project.endpoints).toEqual(endpoints);
  await until(async () => (await project.http('/api/runs')).filter(({ status }) => status === 'done').length === 3);
  expect((await project.http(`/api/runs/${run_id}`)).tasks[0].attempts).toBe(1);

  expect((await project.down()).code).toBe(0);
  expect([existsSync(project.endpointsFile), project.processes()]).toEqual([false, []]);
});

test('up joins and leaves the services of a run without disturbing it, and there is one up at a time', async () => {
  const project = newProject();
  project.write({ '../plan.json': planFor('waiter') });
  const plan = ['--plan', `${project.root}/plan.json`];
  const run = project.start('run', ...plan, ...project.teamFlags);
  await until(() => project.posted('started'));
  const early = await project.crewbus('submit', 'A goal');
  expect(early).toMatchObject({ code: 2, stderr: expect.stringContaining('start "crewbus up"') });

  await project.up();
  const [second, submitted] = await Promise.all([
    project.crewbus('up', ...project.teamFlags),
    project.json(['submit', 'A goal', '--wait']),
  ]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('another "crewbus up"') });
  expect(submitted.status).toBe('done');
  await project.down();
  await until(() => !existsSync(project.endpointsFile));

  project.post('go');
  expect((await run.ended).code).toBe(0);
  expect(project.posted('started')).toBe('yes');
});

test('`submit` names an endpoints file that was damaged', async () => {
  const project = newProject();
  await project.up();
  for (const damaged of ['', 'null', '{}']) {
    writeFileSync(project.endpointsFile, damaged);
    const refused = await project.crewbus('submit', 'A goal');
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('endpoints.json must hold http_url') });
  }
});
