import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { readCheckpoint, readSigner } from '@crewbus/audit';
import { expect, test } from 'vitest';
import { Frozen, fixture } from './support/frozen.ts';

const checkpoint = readCheckpoint(fixture('checkpoint.json'));
const faultWith = (text) => ({ fault: { reason: expect.stringContaining(text) } });

test('a cut tail and a rewritten chain pass alone, and fail against the checkpoint', async () => {
  const frozen = new Frozen();
  frozen.last('land_requested').by = 'Someone else';
  expect(await frozen.rechain().verify()).toMatchObject({ verdict: 'PASS' });
  expect(await frozen.verify({ checkpoint })).toMatchObject(faultWith('was rewritten'));
  frozen.events.splice(-3);
  expect(await frozen.rechain().verify()).toMatchObject({ verdict: 'PASS' });
  expect(await frozen.verify({ checkpoint })).toMatchObject(faultWith('its tail was cut off'));
});

test('events after a checkpoint pass, with a note', async () => {
  const frozen = new Frozen();
  const { seq, run_id, at } = frozen.events.at(-1);
  frozen.events.push({ seq: seq + 1, run_id, at, type: 'lesson_dropped', lesson: 'one', by: 'Tester' });
  const notes = [`the checkpoint does not cover the events after ${seq}`];
  expect(await frozen.rechain().verify({ checkpoint })).toMatchObject({ verdict: 'PASS', notes });
});

test('an altered checkpoint fails, and so does one by another signer', async () => {
  const frozen = new Frozen();
  for (const change of [{ seq: 1 }, { at: '2020-01-01T00:00:00Z' }, { public_key: 'AAAA' }, { signature: '' }]) {
    expect(await frozen.verify({ checkpoint: { ...checkpoint, ...change } })).toMatchObject(faultWith('its signature'));
  }
  const { publicKey } = generateKeyPairSync('ed25519');
  expect(await frozen.verify({ checkpoint, signer: publicKey })).toMatchObject(faultWith('another key'));
  expect((await frozen.verify({ checkpoint, signer: readSigner(checkpoint.public_key) })).verdict).toBe('PASS');
});

test("checkpoints are signed with the state folder's key, or with one's own", async () => {
  const project = await new Frozen().layLog();
  const [first, second] = [await project.json(['audit', 'checkpoint']), await project.json(['audit', 'checkpoint'])];
  expect(second).toMatchObject({ public_key: first.public_key, seq: checkpoint.seq, hash: checkpoint.hash });
  expect(statSync(`${project.state}/checkpoint-key.pem`).mode & 0o777).toBe(0o600);

  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  project.write({ 'key.pem': privateKey.export({ type: 'pkcs8', format: 'pem' }) });
  project.write({ 'public.pem': publicKey.export({ type: 'spki', format: 'pem' }) });
  project.write({ 'signed.json': await project.json(['audit', 'checkpoint', '--key', 'key.pem']) });
  await project.json(['audit', 'verify', '--checkpoint', 'signed.json', '--signer', 'public.pem']);
  const refused = await project.crewbus('audit', 'checkpoint', '--key', 'public.pem');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('not an unencrypted Ed25519 private key') });
});

test('a checkpoint is read as other programs save it', () => {
  const file = `${new Frozen().project.root}/saved.json`;
  const text = `\ufeff${readFileSync(fixture('checkpoint.json'), 'utf8').replaceAll('\n', '\r\n')}`;
  for (const encoding of ['utf8', 'utf16le']) {
    writeFileSync(file, text, encoding);
    expect(readCheckpoint(file)).toEqual(checkpoint);
  }
  writeFileSync(file, '');
  expect(() => readCheckpoint(file)).toThrow('is not a checkpoint');
});
