// npm install @nats-io/transport-node
// node submit.mjs STATE/endpoints.json ID "GOAL"
import { readFileSync } from 'node:fs';
import { connect } from '@nats-io/transport-node';

const [file, id, goal] = process.argv.slice(2);
const { nats_url, nats_user, nats_pass } = JSON.parse(readFileSync(file, 'utf8'));
const nats = await connect({ servers: nats_url, user: nats_user, pass: nats_pass });

const request = JSON.stringify({ v: 1, id, type: 'run_request', payload: { goal } });
const answer = (await nats.request('crewbus.submit', request, { timeout: 30_000 })).json();
await nats.close();
if (answer.error) throw new Error(answer.error);
console.log(answer.run_id);
