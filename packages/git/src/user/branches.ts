import type { Git } from '../git.ts';

export type BranchMove = { kind: 'moved' } | { kind: 'refused'; reason: string };

export const MOVED: BranchMove = { kind: 'moved' };

export function refused(reason: string): BranchMove {
  return { kind: 'refused', reason };
}

export function refusedDuringRebase(branch: string): BranchMove {
  return refused(`${branch} is being rebased; finish with "git rebase --continue" or "git rebase --abort"`);
}

/** Unlike rev-parse, this never reads a name such as `main~1` as a revision. */
export async function tipOf(git: Git, branch: string): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  const lines = (await git.line(['for-each-ref', '--format=%(refname) %(objectname)', ref])).split('\n');
  return lines.map((line) => line.split(' ')).find(([name]) => name === ref)?.[1] ?? null;
}

/** Compare-and-swap. It never goes through a symbolic ref to another branch. */
export async function swapTip(git: Git, move: { branch: string; from: string | null; to: string }): Promise<void> {
  await git.run(['update-ref', '--no-deref', '-m', 'crewbus', `refs/heads/${move.branch}`, move.to, move.from ?? '']);
}
