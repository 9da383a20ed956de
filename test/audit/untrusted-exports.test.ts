import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { rebuildRepository, verifyRecord, withExport } from '@crewbus/audit';
import { expect, test } from 'vitest';
import { Frozen, fixture } from './support/frozen.ts';

const SOUND = readFileSync(fixture('export.tar'));

/** The sound export, behind one more header that claims whatever it is given. */
function behindHeader({ name, type = '0', size = 0 }) {
  const header = Buffer.from(SOUND.subarray(0, 512));
  header.fill(0, 0, 100).write(name);
  header.write(size.toString(8).padStart(11, '0'), 124);
  header.write(type, 156);
  const sum = header.fill(' ', 148, 156).reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return Buffer.concat([header, SOUND]);
}

test.each([
  ['a path that climbs out', behindHeader({ name: 'artifacts/../../escaped' }), 'has no place in an export'],
  ['an absolute path', behindHeader({ name: '/manifest.json' }), 'has no place in an export'],
  ['a link', behindHeader({ name: `artifacts/${'a'.repeat(64)}`, type: '2' }), 'is not a plain file'],
  ['a member twice', behindHeader({ name: 'events.jsonl' }), 'is there twice'],
  ['a huge manifest', behindHeader({ name: 'manifest.json', size: 2 ** 32 }), 'past the limit'],
  ['a size past the end', behindHeader({ name: `artifacts/${'a'.repeat(64)}`, size: 2 ** 32 }), 'longer than the file'],
  ['half a file', SOUND.subarray(0, SOUND.length / 2 + 1), 'is damaged'],
  ['a compressed file', gzipSync(SOUND), 'run gunzip'],
  ['an empty file', Buffer.alloc(0), 'is not a Crewbus export'],
])('%s is refused', async (_, bytes, reason) => {
  const file = `${new Frozen().project.root}/given.tar`;
  writeFileSync(file, bytes);
  await expect(withExport(file, verifyRecord)).rejects.toThrow(reason);
});

test('a newer format, a missing member and a cut list of events are each named', async () => {
  const frozen = new Frozen();
  for (const name of ['events.jsonl', 'hashes.txt']) frozen.write(name, frozen.read(name).replace(/[^\n]*\n$/, ''));
  expect((await frozen.verify()).fault).toMatchObject({ seq: frozen.manifest.head.seq });
  truncateSync(`${frozen.folder}/events.jsonl`);
  expect((await frozen.verify()).fault).toMatchObject({ seq: 1, reason: expect.stringContaining('is missing') });
  rmSync(`${frozen.folder}/hashes.txt`);
  await expect(frozen.verify()).rejects.toThrow('it has no hashes.txt');
  frozen.write('manifest.json', JSON.stringify({ ...frozen.manifest, version: 2 }));
  await expect(frozen.verify()).rejects.toThrow('upgrade Crewbus');
});

test('the command fails a damaged export, as JSON too, and leaves nothing unpacked', async () => {
  const frozen = new Frozen();
  symlinkSync(frozen.project.board, `${frozen.folder}/artifacts/${'a'.repeat(64)}`);
  const fault = { seq: null, reason: expect.stringContaining('is not a plain file') };
  expect(await frozen.project.json(['audit', 'verify', frozen.pack()], 1)).toMatchObject({ verdict: 'FAIL', fault });
  expect(readdirSync(frozen.project.env.TMPDIR)).toEqual([]);
});

test("a branch's name is not taken from the record unless it is plainly a run's", async () => {
  const frozen = new Frozen();
  frozen.events[0].branch = 'crewbus/../../../../escaped';
  const into = `${frozen.project.root}/rebuilt`;
  const rebuilt = await withExport(frozen.rechain().pack(), (record) => rebuildRepository(record, into));
  expect(rebuilt.branch).toBe(`crewbus/${frozen.manifest.run_id}`);
});

test.each(['..', '.git'])('a base with a folder named %s is not checked out', async (name) => {
  const frozen = new Frozen();
  const { root, repo, env } = frozen.project;
  const git = (args, input) => execFileSync('git', args, { cwd: repo, env, input });
  const idOf = (args, input?) => git(args, input).toString().trim();
  const inner = idOf(['mktree'], `100644 blob ${idOf(['hash-object', '-w', '--stdin'], 'x')}\tescaped\n`);
  const commit = idOf(['commit-tree', '-m', 'Base', idOf(['mktree'], `040000 tree ${inner}\t${name}\n`)]);
  const bytes = git(['pack-objects', '--quiet', '--stdout', '--revs'], `${commit}\n`);
  const pack = { sha256: createHash('sha256').update(bytes).digest('hex'), size: bytes.length };
  frozen.write(`artifacts/${pack.sha256}`, bytes);
  frozen.manifest.snapshots.repository = { commits: [commit], pack, lfs: [] };
  frozen.events.splice(frozen.last('base_checked').seq);
  frozen.last('base_checked').commit = commit;

  const rebuilding = withExport(frozen.rechain().pack(), (record) => rebuildRepository(record, `${root}/rebuilt`));
  await expect(rebuilding).rejects.toThrow('invalid path');
  expect([`${root}/escaped`, `${root}/rebuilt`].filter(existsSync)).toEqual([]);
});
