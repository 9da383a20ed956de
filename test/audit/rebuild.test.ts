import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { withExport, writeExport } from '@crewbus/audit';
import { expect, test } from 'vitest';
import { checkedBy, newProject } from '../support/crew.ts';
import { Frozen, fixture } from './support/frozen.ts';

const FROM_FROZEN = ['replay', '--from', fixture('export.tar')];

test('--into gives every recorded commit, at the end or at --at, and overwrites nothing', async () => {
  const frozen = new Frozen();
  const { project } = frozen;
  const { head, base, branch, landed } = await project.json([...FROM_FROZEN, '--into', '../end']);
  const git = (...args) => project.git('-C', '../end', ...args);
  expect(git('rev-parse', 'HEAD', branch, 'base', 'landed').split('\n')).toEqual([head, head, base, landed.commit]);
  expect([git('status', '--porcelain'), git('fsck', '--strict')]).toEqual(['', '']);
  const failed = frozen.events.find(({ outcome }) => outcome?.kind === 'setback');
  expect(git('show', `refs/crewbus/events/${failed.seq}:menu`)).toBe('TODO');

  const { seq, parcel } = frozen.last('merge_verified');
  await project.json([...FROM_FROZEN, '--into', '../earlier', '--at', `${seq}`]);
  expect(project.git('-C', '../earlier', 'rev-parse', 'HEAD')).toBe(parcel.base);

  const again = await project.crewbus(...FROM_FROZEN, '--into', '../end');
  expect(again).toMatchObject({ code: 2, stderr: expect.stringContaining('not an empty folder') });
  expect(git('rev-parse', 'HEAD')).toBe(head);
});

test('--recheck alone executes anything, and reports the tips whose checks now differ', async () => {
  const project = newProject();
  const check = 'echo ran >> "$BOARD/checks"; ! { [ -e a ] && [ -e "$BOARD/broken" ]; }';
  const { head, base } = await project.json(project.planned({ a: 'echo a > a' }, checkedBy(check)));
  const during = project.posted('checks');
  await project.json(['replay', '--into', '../rebuilt']);
  expect(project.git('-C', '../rebuilt', 'rev-parse', 'HEAD')).toBe(head);
  expect(project.posted('checks')).toBe(during);

  project.post('broken');
  expect((await project.json(['replay', '--recheck'], 1)).rechecks).toMatchObject([
    { commit: base, differs: false, checks: [{ recorded: 'passed', now: 'passed' }] },
    { commit: head, differs: true, checks: [{ recorded: 'passed', now: 'failed' }] },
  ]);
});

test('an export of a shallow clone brings its submodule and its LFS file, and none of its history', async () => {
  const project = newProject({ files: { old: 'Long gone\n' } });
  const content = 'A big file\n';
  const oid = createHash('sha256').update(content).digest('hex');
  const stored = `.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;
  const allowed = ['-c', 'protocol.file.allow=always'];
  project.git('clone', '--quiet', '.', '../library');
  project.git(...allowed, 'submodule', 'add', '../library', 'vendor/a library');
  rmSync(`${project.repo}/old`);
  project.write({ [stored]: content });
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${content.length}\n`;
  project.write({ '.git/shallow': `${project.commit({ big: pointer })}\n` });
  const { head } = await project.json(
    project.planned({ a: 'echo a > a' }, checkedBy('test -s "vendor/a library/old"')),
  );

  await project.json(['audit', 'export', '--out', '../run.tar']);
  for (const folder of [project.state, `${project.repo}/.git`, `${project.root}/library`])
    rmSync(folder, { recursive: true });
  const { rebuilt, rechecks } = await project.json(['replay', '--from', '../run.tar', '--into', '../new', '--recheck']);
  expect(rebuilt).toMatchObject({ head, notes: [] });
  expect(rechecks).toMatchObject([{ checks: [{ now: 'passed' }] }, { checks: [{ now: 'passed' }] }]);
  expect(readFileSync(`${rebuilt.folder}/${stored}`, 'utf8')).toBe(content);
  expect(existsSync(`${rebuilt.folder}/vendor/a library/old`)).toBe(true);
  expect(project.git('-C', '../new', 'rev-list', '--count', 'HEAD')).toBe('2');
  expect(project.git('-C', '../new', 'status', '--porcelain')).toBe('');
});

test('without the base, --into and export say which repository they need, and leave nothing', async () => {
  const project = await new Frozen().layLog();
  for (const args of [
    ['replay', '--into', '../out'],
    ['audit', 'export', '--out', '../out'],
  ]) {
    expect(await project.crewbus(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('with --repo') });
    expect(existsSync(`${project.root}/out`)).toBe(false);
  }
});

test('a record gives the same bytes each time it is exported, and replaces no file but an export', async () => {
  const { project } = new Frozen();
  const exportTo = (name) =>
    withExport(fixture('export.tar'), (record) => writeExport(record, `${project.repo}/${name}`));
  await exportTo('run.tar');
  const first = readFileSync(`${project.repo}/run.tar`);
  await exportTo('run.tar');
  expect(readFileSync(`${project.repo}/run.tar`).equals(first)).toBe(true);
  await expect(exportTo('.git/config')).rejects.toThrow('exists and is not an export');
  await expect(exportTo('missing/run.tar')).rejects.toThrow('does not exist');
});
