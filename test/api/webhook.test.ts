import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { settingsOf } from '../../services/planner/src/settings.ts';
import { Webhook } from '../../services/planner/src/webhook.ts';
import { handIn, newProject } from '../support/crew.ts';

const secret = 'a secret of some length';

async function receiver(status) {
  const calls = [];
  const server = createServer(async (request, response) => {
    calls.push({ signature: request.headers['crewbus-signature'], body: await text(request) });
    response.writeHead(status).end();
  });
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { calls, url: `http://127.0.0.1:${server.address().port}/hook` };
}

test('a signed call tells when a person is needed and when the run has finished, and no job sees a secret', async () => {
  const { calls, url } = await receiver(204);
  const project = newProject({
    env: { CREWBUS_WEBHOOK_URL: url, CREWBUS_WEBHOOK_SECRET: secret, CREWBUS_TOKEN: secret },
  });
  const asks = `env > "$BOARD/env"; ${handIn({ status: 'blocked', question: 'Which unit?' })}`;
  const env = ['CREWBUS_WEBHOOK_SECRET', 'CREWBUS_TOKEN', 'CREWBUS_NATS_PASS'];
  const { run_id } = await project.json(project.planned({ a: asks }, { env }), 3);
  await project.json(['cancel']);

  expect(calls.map(({ body }) => JSON.parse(body)).sort((one, other) => one.seq - other.seq)).toMatchObject([
    { kind: 'needs_person', run_id, task: 'a', reason: expect.stringContaining('Which unit?') },
    { kind: 'needs_person', run_id, task: null, status: 'waiting' },
    { kind: 'finished', run_id, status: 'cancelled' },
  ]);
  for (const { signature, body } of calls) {
    const [, seconds, digest] = /^t=(\d+),v1=(\w+)$/.exec(signature);
    expect(digest).toBe(createHmac('sha256', secret).update(`${seconds}.${body}`).digest('hex'));
  }
  expect(project.posted('env')).toContain('CREWBUS_TASK');
  expect(project.posted('env')).not.toMatch(/CREWBUS_(WEBHOOK|TOKEN|NATS)/);
});

test('a call that fails is repeated unchanged, within a bound', async () => {
  const { calls, url } = await receiver(500);
  const warning = await new Promise((resolve) => {
    const webhook = new Webhook({ url, secret }, { warn: (_fields, line) => resolve(line) }, [0, 1, 1]);
    webhook.tell({ status: 'done', request: { branch: 'crewbus/run' } }, [
      { type: 'run_finished', run_id: 'run', seq: 9 },
    ]);
  });
  expect(warning).toBe('a webhook was given up after 3 tries: it was answered with 500');
  expect(calls.map(({ body }) => body)).toEqual(Array(3).fill(calls[0].body));
});

test.each([
  [{ CREWBUS_WEBHOOK_URL: 'http://127.0.0.1/hook' }, /needs CREWBUS_WEBHOOK_SECRET/],
  [{ CREWBUS_WEBHOOK_URL: 'hook', CREWBUS_WEBHOOK_SECRET: secret }, /CREWBUS_WEBHOOK_URL: must be an http/],
  [{ CREWBUS_TOKEN: 'short' }, /CREWBUS_TOKEN: must have at least 16/],
])('the planner refuses to start with %j', (env, cause) => {
  expect(() => settingsOf(env)).toThrow(cause);
});
