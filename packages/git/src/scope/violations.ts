import { LIMITS, matcherOf, type Scope, type Setback } from '@crewbus/protocol';
import type { Git } from '../git.ts';
import { type Difference, MODES } from '../private/trees.ts';
import { escapingLinks, isGitFolderName, type TreeChange } from './escaping-links.ts';

export interface Violation {
  path: string;
  /** Completes a sentence that starts with the path. */
  why: string;
}

const PATHS_IN_REASON = 3;

/** At most one for each changed path. A rename is a deletion and an addition, so both ends count. */
export async function findViolations(git: Git, change: TreeChange, scope: Scope): Promise<Violation[]> {
  const faultOf = rulesOf(scope);
  const escapes = await escapingLinks(git, change);
  return change.differences.flatMap((difference) => {
    const why = faultOf(difference) ?? escapes.get(difference.path);
    return why ? [{ path: difference.path, why }] : [];
  });
}

function rulesOf(scope: Scope): (difference: Difference) => string | undefined {
  // On macOS, a path in another case is the same file.
  const isProtected = matcherOf(scope.protected, { ignoreCase: true });
  const isContract = matcherOf(scope.contracts, { ignoreCase: true });
  const isAllowed = scope.files === null ? () => true : matcherOf([...scope.files, ...scope.shared]);

  return ({ path, before, after }) => {
    if (path.split('/').some(isGitFolderName)) return 'is inside a .git folder';
    if (before.mode === MODES.gitlink || after.mode === MODES.gitlink) return 'is a submodule';
    if (isProtected(path)) return 'is protected';
    if (scope.files?.length === 0) return 'is changed by a task that may change nothing';
    if (before.mode === MODES.absent && after.mode !== MODES.link && scope.new_contracts.includes(path)) {
      return undefined;
    }
    if (isContract(path) || scope.new_contracts.includes(path)) return 'is a contract';
    return isAllowed(path) ? undefined : "is outside the task's files";
  };
}

export function scopeSetback(violations: Violation[]): Setback {
  const lines = violations.map(({ path, why }) => `${/\p{Cc}/u.test(path) ? JSON.stringify(path) : path} ${why}`);
  const rest = lines.length > PATHS_IN_REASON ? `; and ${lines.length - PATHS_IN_REASON} more` : '';
  return {
    cause: 'scope',
    reason: `out of scope: ${lines.slice(0, PATHS_IN_REASON).join('; ')}${rest}`,
    detail: lines.join('\n').slice(0, LIMITS.excerptLength),
  };
}
