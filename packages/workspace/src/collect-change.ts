import type { Secrets } from '@crewbus/agents';
import type { ArtifactStore } from '@crewbus/artifacts';
import { type Checkout, scopeSetback } from '@crewbus/git';
import { CHANGED_PATHS_LISTED, type Change, LIMITS, oneLine, type Setback } from '@crewbus/protocol';
import { pathsWithMarkers } from './conflict-markers.ts';
import { maskSecrets } from './mask-secrets.ts';

export interface CollectRequest {
  base: string;
  message: string;
  author: string;
  secrets: Secrets;
}

export interface Collected {
  /** Null when the worktree holds the same tree as the base. */
  change: Change | null;
  /** Why the change may not go on. It is kept all the same. */
  fault: Setback | null;
}

export interface CollectSetting {
  checkout: Checkout;
  /** Where the worktree started. */
  startTree: string;
  foreign: string[];
  artifacts: ArtifactStore;
}

const PATHS_IN_REASON = 3;

export async function collectChange(request: CollectRequest, setting: CollectSetting): Promise<Collected> {
  const { base, author, secrets } = request;
  const { checkout, startTree, foreign, artifacts } = setting;
  const { repository } = checkout;

  await checkout.restoreSetAsideWork(foreign);
  const edits = await checkout.edits(foreign);
  const touched = [...new Set([...edits.map(({ path }) => path), ...(await repository.changedPaths(base, startTree))])];
  const leaks = await maskSecrets(checkout, base, touched, secrets);
  const tree = await checkout.treeWith(leaks.length > 0 ? await checkout.edits(foreign) : edits);
  const fault = faultOf({
    leaks,
    inSubmodules: (await checkout.editsInSubmodules(foreign)).map((path) => secrets.mask(path)),
    misnamed: edits.filter(({ kind }) => kind === 'misnamed').map(({ path }) => secrets.mask(path)),
    unresolved: await pathsWithMarkers(checkout, base, touched),
  });

  const paths = await repository.changedPaths(base, tree);
  if (paths.length === 0) return { change: null, fault };
  const commit = await repository.commit({
    tree: tree === checkout.layout?.commit ? await repository.treeOf(tree) : tree,
    parents: [base],
    message: secrets.mask(request.message),
    author,
    at: new Date().toISOString(),
  });
  const parcel = await repository.pack({ base, commit }, artifacts);
  return { change: { ...parcel, paths: paths.slice(0, CHANGED_PATHS_LISTED) }, fault };
}

function faultOf(found: Record<'leaks' | 'inSubmodules' | 'misnamed' | 'unresolved', string[]>): Setback | null {
  if (found.leaks.length > 0) {
    const advice = 'The secret is now masked in these files. Read it from the environment or its own file instead.';
    return setbackAbout('secret', 'the change holds a secret, in', advice, found.leaks);
  }
  if (found.inSubmodules.length > 0) {
    return scopeSetback(found.inSubmodules.map((path) => ({ path, why: 'is part of a submodule' })));
  }
  if (found.misnamed.length > 0) {
    const advice = 'A change can only hold files whose names are UTF-8. These were left out.';
    return setbackAbout('result', 'a file name is not UTF-8:', advice, found.misnamed);
  }
  if (found.unresolved.length > 0) {
    const advice = 'Resolve the conflicts in these files, keeping the intent of both sides, and remove the markers.';
    return setbackAbout('result', 'conflict markers are left in', advice, found.unresolved);
  }
  return null;
}

function setbackAbout(cause: Setback['cause'], lead: string, advice: string, paths: string[]): Setback {
  const named = oneLine(paths.slice(0, PATHS_IN_REASON).join(', '));
  const rest = paths.length > PATHS_IN_REASON ? ` and ${paths.length - PATHS_IN_REASON} more` : '';
  const detail = [advice, ...paths].join('\n').slice(0, LIMITS.excerptLength);
  return { cause, reason: `${lead} ${named}${rest}`, detail };
}
