import { Git, objectId } from '../git.ts';
import type { UserRepository } from './user-repository.ts';
import { isBeingRebased, worktreesOn } from './worktrees.ts';

export interface RetiredBranch {
  branch: string;
  /** Where the run left it. */
  tip: string;
  /** Commits that must each stay on one of the user's own branches. */
  survivors: string[];
}

/** Why a run's branch has to stay, or null if deleting it would lose nothing. */
export async function reasonToKeepBranch(repository: UserRepository, retired: RetiredBranch): Promise<string | null> {
  const { branch, tip, survivors } = retired;
  const git = new Git(repository.root);
  if (!branch.startsWith('crewbus/')) return "it is not a run's branch";
  if ((await repository.branchTip(branch)) !== tip) return 'it was moved outside Crewbus';
  if ((await worktreesOn(git, branch)).length > 0) return 'it is checked out';
  if (isBeingRebased(repository.commonDir, branch)) return 'it is being rebased';
  for (const commit of survivors) {
    const args = ['for-each-ref', '--format=%(refname)', '--contains', objectId(commit), 'refs/heads'];
    // 129 is for a commit that the repository no longer has.
    const holders = (await git.line(args, { answers: [129] })).split('\n').filter(Boolean);
    if (holders.every((ref) => ref.startsWith('refs/heads/crewbus/'))) return `no branch of yours holds ${commit}`;
  }
  return null;
}

/** Compare-and-delete. It never goes through a symbolic ref to another branch. */
export async function deleteRunBranch(repository: UserRepository, { branch, tip }: RetiredBranch): Promise<void> {
  if (!branch.startsWith('crewbus/')) throw new TypeError(`expected a run's branch, got ${JSON.stringify(branch)}`);
  await new Git(repository.root).run(['update-ref', '--no-deref', '-d', `refs/heads/${branch}`, objectId(tip)]);
}
