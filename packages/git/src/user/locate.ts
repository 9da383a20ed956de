import { statSync } from 'node:fs';
import path from 'node:path';
import { GitError, RepositoryError } from '../errors.ts';
import { Git } from '../git.ts';

export type ObjectFormat = 'sha1' | 'sha256';

export interface Location {
  root: string;
  commonDir: string;
  objectFormat: ObjectFormat;
  lfsStore: string;
}

/** The first with `merge-tree --write-tree`. */
const OLDEST_GIT = { major: 2, minor: 38 };

const QUESTIONS = ['--is-bare-repository', '--show-object-format', '--git-common-dir', '--show-toplevel'];

export async function locate(folder: string): Promise<Location> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RepositoryError(`${folder} is not a folder; name a git repository with --repo`);
  }
  const git = new Git(folder);
  await requireRecentGit(git);
  const found = await git.run(['rev-parse', '--path-format=absolute', ...QUESTIONS], { answers: 'any' });
  const lfsStorage = await git.line(['config', '--get', 'lfs.storage'], { answers: 'any' });
  const [bare, format, commonDir, root] = found.stdout.toString().split('\n');
  if (bare === 'true') {
    throw new RepositoryError(`${folder} is a bare repository; make a working copy with "git clone", and run there`);
  }
  if (found.stderr.includes('not a git repository')) {
    throw new RepositoryError(`${folder} is not in a git repository; run "git init" there, or name one with --repo`);
  }
  if (found.code !== 0 || !commonDir || !root) {
    throw new RepositoryError(`git can't use ${folder} as a working copy; name one with --repo. ${found.stderr}`);
  }
  const objectFormat = format === 'sha256' ? 'sha256' : 'sha1';
  return { root, commonDir, objectFormat, lfsStore: path.resolve(commonDir, lfsStorage || 'lfs') };
}

async function requireRecentGit(git: Git): Promise<void> {
  const wanted = `git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later`;
  const version = await git.line(['version']).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    throw new RepositoryError(`git could not be started (${error.gitMessage}); install ${wanted}, and put it on PATH`);
  });
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major < OLDEST_GIT.major || (major === OLDEST_GIT.major && minor < OLDEST_GIT.minor)) {
    throw new RepositoryError(`${version} is too old; install ${wanted}`);
  }
}
