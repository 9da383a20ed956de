import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PREBUILDS_VARIABLE, packPrebuiltSqlite } from '../support/prebuilt-sqlite.ts';
import { Project } from '../support/project.ts';

const CHECKOUT = path.resolve(import.meta.dirname, '../..');
const project = new Project();
const tarball = `${project.root}/crewbus.tgz`;

/** npm keeps its own settings, and loses those that `npm run` added for this checkout. */
const ownSettings = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|nodedir)$)/.test(name));
const npmEnvironment = { ...Object.fromEntries(ownSettings), [PREBUILDS_VARIABLE]: `${project.root}/prebuilds` };
const npm = (cwd, ...args) => execa('npm', args, { cwd, env: npmEnvironment, extendEnv: false });
const installGlobally = (prefix, ...args) =>
  npm(project.root, 'install', '--global', '--prefer-offline', `--prefix=${prefix}`, ...args);
const run = (program, ...args) =>
  execa(program, args, {
    cwd: project.repo,
    env: project.env,
    extendEnv: false,
    reject: false,
    all: true,
    timeout: 90_000,
  });

async function expectDemoToRun(crewbus) {
  const { exitCode, stdout, all } = await run(crewbus, 'demo');
  expect(exitCode, all).toBe(0);
  expect(stdout).toContain('Print a receipt (scripted-builder)');
}

beforeAll(async () => {
  packPrebuiltSqlite(`${project.root}/prebuilds`);
  const { stdout } = await npm(CHECKOUT, 'pack', '--silent', `--pack-destination=${project.root}`);
  cpSync(path.join(project.root, stdout), tarball);
});
afterAll(() => project.remove());

test('the tarball has every file of the build, and neither source nor tests', async () => {
  const files = (await execa('tar', ['-tzf', tarball], { lines: true })).stdout.map((file) => file.slice(8));
  const built = readdirSync(`${CHECKOUT}/dist`, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.cjs'))
    .map((entry) => path.relative(CHECKOUT, path.join(entry.parentPath, entry.name)));
  expect(files.filter((file) => file.startsWith('dist/')).sort()).toEqual(built.sort());
  expect(files).toContain('dist/third-party-licenses.txt');
  expect(files.filter((file) => /^(packages|services|test|scripts|node_modules)\//.test(file))).toEqual([]);
});

test.concurrent('the demo runs from an installed tarball', async () => {
  const prefix = `${project.root}/from tarball`;
  await installGlobally(prefix, tarball);
  await expectDemoToRun(`${prefix}/bin/crewbus`);
});

test.concurrent('the demo runs from an installed git URL', async () => {
  const [clone, prefix] = ['clone', 'from-git'].map((name) => path.join(project.root, name));
  const listed = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: CHECKOUT,
  });
  for (const file of listed.stdout.split('\0').filter((name) => name && existsSync(path.join(CHECKOUT, name))))
    cpSync(path.join(CHECKOUT, file), path.join(clone, file));
  project.git('init', '--quiet', clone);
  project.git('-C', clone, 'add', '--all');
  project.git('-C', clone, '-c', 'user.name=Tester', '-c', 'user.email=tester@example.com', 'commit', '-m', 'All');

  await expect(installGlobally(prefix, `git+file://${clone}`)).rejects.toThrow('only with --install-links');
  await installGlobally(prefix, '--install-links', `git+file://${clone}`);
  await expectDemoToRun(`${prefix}/bin/crewbus`);
});

test.concurrent('a binding that is missing or foreign gets a message, whose command puts it right', async () => {
  const prefix = `${project.root}/without scripts`;
  await installGlobally(prefix, '--ignore-scripts', tarball);
  const crewbus = `${prefix}/bin/crewbus`;
  const missing = await run(crewbus, 'demo');
  expect(missing).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("SQLite's native binding is missing") });
  expect(missing.stderr).not.toMatch(/^\s+at |Tried:/m);

  const folder = `${prefix}/lib/node_modules/crewbus/node_modules/better-sqlite3/build/Release`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/better_sqlite3.node`, 'for another system');
  const diagnoses = JSON.parse((await run(crewbus, 'doctor', '--json')).stdout);
  expect(diagnoses).toContainEqual({
    subject: 'SQLite',
    level: 'problem',
    text: expect.stringContaining('another Node'),
  });

  const remedy = missing.stderr.split('\n').at(-1);
  await execa('sh', ['-c', remedy], { cwd: project.repo, env: npmEnvironment, extendEnv: false });
  expect((await run(crewbus, 'doctor')).stdout).toMatch(/^ok +SQLite/m);
});
