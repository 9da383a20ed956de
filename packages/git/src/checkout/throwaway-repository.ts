import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Git } from '../git.ts';
import { shallowBoundaries } from '../private/borrowing.ts';
import { CREWBUS_IDENTITY } from '../private/commits.ts';
import { type Config, filesOfGitDirectory, type GitDirectory, lfsConfig } from '../private/git-directory.ts';
import { MODES, putInIndex, type TreeEntry } from '../private/trees.ts';
import type { Layer } from './layer.ts';
import { type FolderContent, folderContentOf, restoreFolder } from './restore-folder.ts';

const BRANCH = 'work';
const ORIGIN_CONFIG: Config = {
  core: { bare: 'true', hooksPath: '/dev/null' },
  receive: { autoGc: 'false', shallowUpdate: 'true' },
};

interface Start extends Pick<GitDirectory, 'objectFormat' | 'alternates'> {
  head: string;
  shallow: string;
}

/**
 * Writes the `.git` that agents and checks see, and returns its HEAD. Crewbus's own git never opens it, and its
 * `origin` is a folder inside it, so nothing that is done to it reaches anyone.
 */
export async function writeThrowaway(layer: Layer, isHidden: ((file: string) => boolean) | null): Promise<string> {
  const gitDir = path.join(layer.root, '.git');
  const origin = path.join(gitDir, 'origin');
  const indexFile = path.join(gitDir, 'index');
  const head = isHidden ? await commitWithout(layer, isHidden) : layer.commit;
  const { repository } = layer;
  // Borrowed objects would include the hidden files, so then it has its own, and no history.
  const source = isHidden
    ? { alternates: [], shallow: `${head}\n` }
    : {
        alternates: [path.join(repository.gitDir, 'objects'), ...repository.alternates],
        shallow: shallowBoundaries(repository.source.commonDir),
      };
  const start = { ...source, head, objectFormat: repository.source.objectFormat };

  const ignoresCase = existsSync(path.join(repository.gitDir, 'REFS'));
  const originStart = isHidden ? { ...start, alternates: [path.join(gitDir, 'objects')] } : start;
  restoreFolder(Buffer.from(gitDir), {
    ...contentOf(start, configOf(gitDir, origin), ignoresCase),
    origin: contentOf(originStart, ORIGIN_CONFIG, ignoresCase),
    hooks: {},
    info: {},
    'packed-refs': `${head} refs/remotes/origin/${BRANCH}\n`,
  });
  layer.copyIndexTo(indexFile);
  if (isHidden) {
    const git = layer.git().with({ variables: { GIT_INDEX_FILE: indexFile } });
    await putInIndex(git, removals(layer.files.entries(), isHidden));
    await copyObjects(git, [head, await git.line(['write-tree'])], gitDir);
  }
  return head;
}

/** It overrides the settings in the user's global config that would make an agent's git wait or misread files. */
function configOf(gitDir: string, origin: string): Config {
  return {
    core: {
      bare: 'false',
      logAllRefUpdates: 'true',
      hooksPath: path.join(gitDir, 'hooks'),
      autoCrlf: 'false',
      fsmonitor: 'false',
    },
    user: CREWBUS_IDENTITY,
    commit: { gpgSign: 'false' },
    tag: { gpgSign: 'false' },
    push: { gpgSign: 'false', default: 'current' },
    gc: { auto: '0' },
    maintenance: { auto: 'false' },
    'remote "origin"': { url: origin, fetch: '+refs/heads/*:refs/remotes/origin/*' },
    [`branch "${BRANCH}"`]: { remote: 'origin', merge: `refs/heads/${BRANCH}` },
    ...lfsConfig(origin),
  };
}

/** The commits and trees with their files, but without their history. */
async function copyObjects(git: Git, tips: string[], gitDir: string): Promise<void> {
  const input = await git.line(['rev-list', '--objects', '--no-object-names', '--no-walk', ...tips]);
  const folder = path.join(gitDir, 'objects/pack');
  mkdirSync(folder);
  await git.run(['pack-objects', '--quiet', '--window=0', path.join(folder, 'pack')], { input: `${input}\n` });
}

function contentOf(
  { objectFormat, alternates, head, shallow }: Start,
  config: Config,
  ignoresCase: boolean,
): FolderContent {
  return folderContentOf({
    ...filesOfGitDirectory({ objectFormat, branch: BRANCH, alternates, config }, ignoresCase),
    [`refs/heads/${BRANCH}`]: `${head}\n`,
    ...(shallow && { shallow }),
  });
}

/** It has no parents, since the history holds the hidden files too. */
async function commitWithout({ repository, commit }: Layer, isHidden: (file: string) => boolean): Promise<string> {
  const hidden = removals((await repository.fileTree(commit)).entries(), isHidden);
  if (hidden.length === 0) return commit;
  const tree = await repository.withEntries(commit, hidden);
  const at = new Date().toISOString();
  return repository.commit({ tree, parents: [], message: 'Start the task', author: CREWBUS_IDENTITY.name, at });
}

function removals(entries: readonly TreeEntry[], isHidden: (file: string) => boolean): TreeEntry[] {
  return entries.filter((entry) => isHidden(entry.path)).map((entry) => ({ ...entry, mode: MODES.absent }));
}
