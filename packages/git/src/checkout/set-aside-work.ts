import { readdirSync, readFileSync } from 'node:fs';
import { isObjectId } from '../git.ts';
import { mergeCommits, readCommit } from '../private/commits.ts';
import { diffTrees, listTree, MODES, putInIndex, withScratchIndex } from '../private/trees.ts';
import type { Layer } from './layer.ts';
import { WorkFolder } from './work-folder.ts';

/** Work that an agent put out of its worktree's sight. */
export interface SetAsideWork {
  kind: 'stash' | 'commit';
  commit: string;
  atSeconds: number;
}

interface Move {
  from: string;
  to: string;
  atSeconds: number;
  action: string;
}

const MAKES_A_COMMIT = /^(commit|cherry-pick|revert|merge|am|rebase|pull)\b/;
const REFLOG_BYTES = 16 * 1024 * 1024;

/**
 * The latest stash, branch tip or abandoned HEAD that the agent made. The reflogs are read as plain files, since git
 * would obey the agent's config. What the agent reset away or dropped isn't among them.
 */
export function findSetAsideWork(folder: WorkFolder): SetAsideWork | undefined {
  const ofHead = reflog(folder, 'HEAD');
  const ofBranches = branchesIn(folder, 'refs/heads').map((ref) => reflog(folder, ref));
  const commits = [ofHead, ...ofBranches].flat().filter(({ action }) => MAKES_A_COMMIT.test(action));
  const tips = new Set([
    ...ofHead.filter(({ action }) => action.startsWith('checkout:')).map(({ from }) => from),
    ...ofBranches.map((moves) => moves.at(-1)?.to),
  ]);
  const work = (kind: SetAsideWork['kind'], { to, atSeconds }: Move): SetAsideWork => ({ kind, commit: to, atSeconds });
  return [
    ...commits.filter(({ to }) => tips.has(to)).map((move) => work('commit', move)),
    ...reflog(folder, 'refs/stash').map((move) => work('stash', move)),
  ]
    .sort((one, other) => one.atSeconds - other.atSeconds)
    .at(-1);
}

/** Writes the work into the folder as files. From there it is hashed like any other edit. */
export async function restoreSetAsideWork(layer: Layer, head: string, work: SetAsideWork): Promise<void> {
  const folder = new WorkFolder(layer.root);
  // A relative path, because the variable is a list that a colon in the path would split.
  const git = layer.git().with({ variables: { GIT_ALTERNATE_OBJECT_DIRECTORIES: '.git/objects' } });
  const { tree } = await mergeCommits(git, head, work.commit);
  const untracked = work.kind === 'stash' ? (await readCommit(git, work.commit)).parents[2] : undefined;
  const entries = [
    ...(await diffTrees(git, head, tree)).map(({ after }) => after),
    ...(untracked ? await listTree(git, untracked) : []),
  ].filter(({ mode }) => mode !== MODES.gitlink);

  await withScratchIndex(git, layer.repository.gitDir, async (scratch) => {
    // This also refuses a path that leads out of the folder, before anything is removed.
    await putInIndex(scratch, entries);
    for (const { path } of entries) folder.remove(path);
    await scratch.run(['checkout-index', '--all', '--force']);
  });
}

function branchesIn(folder: WorkFolder, ref: string): string[] {
  const logs = `.git/logs/${ref}`;
  if (!folder.stat(logs)?.isDirectory()) return [ref];
  return readdirSync(folder.pathOf(logs)).flatMap((name) => branchesIn(folder, `${ref}/${name}`));
}

function reflog(folder: WorkFolder, ref: string): Move[] {
  const file = `.git/logs/${ref}`;
  const stats = folder.stat(file);
  if (!stats?.isFile() || stats.size > REFLOG_BYTES) return [];
  return readFileSync(folder.pathOf(file), 'utf8')
    .split('\n')
    .map((line) => {
      const [record = '', action = ''] = line.split('\t');
      const [from = '', to = '', ...signature] = record.split(' ');
      return { from, to, atSeconds: Number(signature.at(-2)), action };
    })
    .filter(({ to }) => isObjectId(to));
}
