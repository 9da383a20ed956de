import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';

/** Shell commands, to be run from the repository's root. */
export type Project = { setup: string[]; build: string[]; test: string[] };

/** The files at the repository's root. One that can't be read has no text. */
type Root = { has: (name: string) => boolean; text: (name: string) => Promise<string> };

const manifestSchema = z.looseObject({
  scripts: z.record(z.string(), z.string()).catch({}),
  packageManager: z.string().catch(''),
});

/** A repository in several languages gets the commands of each. Make fills in what they leave open. */
export async function detectProject(repo: string): Promise<Project> {
  const names = new Set(await readdir(repo));
  const root: Root = {
    has: (name): boolean => names.has(name),
    text: (name): Promise<string> =>
      readFile(path.join(repo, name)).then(
        (bytes) => new TextDecoder().decode(bytes),
        () => '',
      ),
  };
  const found = [await node(root), await python(root, repo), go(root), rust(root)].filter(
    (project) => project !== null,
  );
  const makefile = await root.text(['GNUmakefile', 'makefile', 'Makefile'].find(root.has) ?? 'Makefile');
  const orMake = (commands: string[], targets: string[]): string[] => {
    const target = targets.find((name) => new RegExp(`^${name}[ \\t]*:(?!:?=)`, 'm').test(makefile));
    return commands.length === 0 && target ? [`make ${target}`] : commands;
  };
  return {
    setup: found.flatMap((project) => project.setup),
    build: orMake(
      found.flatMap((project) => project.build),
      ['build', 'all'],
    ),
    test: orMake(
      found.flatMap((project) => project.test),
      ['test', 'check'],
    ),
  };
}

async function node(root: Root): Promise<Project | null> {
  const manifest = await root
    .text('package.json')
    .then((text) => manifestSchema.parse(JSON.parse(text)))
    .catch(() => null);
  if (!manifest) return null;
  const { scripts, packageManager } = manifest;
  const byLockfile = root.has('pnpm-lock.yaml') ? 'pnpm' : root.has('yarn.lock') ? 'yarn' : 'npm';
  const tool = /^(npm|pnpm|yarn)@/.exec(packageManager)?.[1] ?? byLockfile;
  const needsInstall = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'].some(
    (key) => Object.keys(manifest[key] ?? {}).length > 0,
  );
  return {
    setup: needsInstall || root.has('pnpm-workspace.yaml') ? [installCommand(tool, packageManager, root)] : [],
    build: scripts.build ? [`${tool} run build`] : [],
    test: scripts.test && !scripts.test.includes('no test specified') ? [`${tool} test`] : [],
  };
}

/** None of these writes a lockfile, which would show up as a change outside the task's scope. */
function installCommand(tool: string, packageManager: string, root: Root): string {
  if (tool === 'pnpm') return `pnpm install ${root.has('pnpm-lock.yaml') ? '--frozen-lockfile' : '--no-lockfile'}`;
  if (tool === 'yarn') {
    if (root.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager)) return 'yarn install --immutable';
    return `yarn install ${root.has('yarn.lock') ? '--frozen-lockfile' : '--no-lockfile'}`;
  }
  return root.has('package-lock.json') || root.has('npm-shrinkwrap.json') ? 'npm ci' : 'npm install --no-package-lock';
}

async function python(root: Root, repo: string): Promise<Project | null> {
  const files = [
    'pyproject.toml',
    'setup.py',
    'setup.cfg',
    'tox.ini',
    'pytest.ini',
    'requirements.txt',
    'requirements-dev.txt',
  ].filter(root.has);
  if (files.length === 0) return null;
  const [setup, interpreter] = pythonEnvironment(root);
  const settings = (await Promise.all(files.map(root.text))).join('\n');
  if (settings.includes('pytest') || root.has('pytest.ini') || root.has('conftest.py')) {
    return { setup, build: [], test: [`${interpreter} -m pytest`] };
  }
  const folder = ['tests', 'test'].find(root.has);
  const inFolder = folder ? await readdir(path.join(repo, folder)).catch(() => []) : [];
  const first = inFolder.find((name) => /^test.*\.py$/.test(name));
  if (!first) return { setup, build: [], test: [] };
  // unittest would find nothing in files of plain functions, and older versions call that a pass.
  const usesUnittest = (await root.text(`${folder}/${first}`)).includes('unittest');
  return {
    setup,
    build: [],
    test: [`${interpreter} -m ${usesUnittest ? `unittest discover -s ${folder}` : 'pytest'}`],
  };
}

/** With no lockfile nothing is installed, since that would change the user's own Python. */
function pythonEnvironment(root: Root): [setup: string[], interpreter: string] {
  if (root.has('uv.lock')) return [['uv sync --frozen'], 'uv run --frozen python'];
  return root.has('poetry.lock') ? [['poetry install'], 'poetry run python'] : [[], 'python3'];
}

function go(root: Root): Project | null {
  return root.has('go.mod') ? { setup: ['go mod download'], build: ['go build ./...'], test: ['go test ./...'] } : null;
}

function rust(root: Root): Project | null {
  return root.has('Cargo.toml') ? { setup: [], build: ['cargo build'], test: ['cargo test'] } : null;
}
