import { type Git, objectId } from '../git.ts';
import { shallowBoundaries } from '../private/borrowing.ts';

/** Those of `ids` that the repository has as commits. */
export async function commitsAmong(git: Git, ids: readonly string[]): Promise<Set<string>> {
  const input = ids.map((id) => `${objectId(id)}\n`).join('');
  const found = await git.line(['cat-file', '--batch-check=%(objecttype) %(objectname)'], { input });
  return new Set(found.match(/(?<=^commit )\w+$/gm));
}

export function boundariesOf(gitDir: string): string[] {
  return shallowBoundaries(gitDir).split('\n').filter(Boolean);
}
