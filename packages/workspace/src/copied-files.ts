import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { matcherOf } from '@crewbus/protocol';

export interface CopiedFile {
  /** Relative to the user's checkout, and to the worktree. */
  path: string;
  source: string;
  stats: Stats;
}

/** Anything bigger is data, not a file of keys. */
const SECRET_FILE_BYTES = 1024 * 1024;

/** The files in the user's checkout that the team's `copy` names, by path, folder or glob. */
export function findCopiedFiles(root: string, globs: string[]): CopiedFile[] {
  const paths = globs.flatMap((glob) => candidatesFor(root, glob).filter(matcherOf([glob])));
  return [...new Set(paths)].sort().flatMap((file) => {
    const source = path.join(root, file);
    const stats = statOf(source);
    return stats?.isFile() && !/(^|\/)(\.\.|\.git)(\/|$)/i.test(file) ? [{ path: file, source, stats }] : [];
  });
}

export function textsOf(files: CopiedFile[]): Promise<{ path: string; text: string }[]> {
  const small = files.filter(({ stats }) => stats.size <= SECRET_FILE_BYTES);
  return Promise.all(small.map(async (file) => ({ path: file.path, text: await readFile(file.source, 'utf8') })));
}

/** Searches only below the glob's fixed start, and no folder of dependencies unless the glob names it. */
function candidatesFor(root: string, glob: string): string[] {
  const names = glob.split('/');
  const firstWild = names.findIndex((name) => /[*?[{\\]/.test(name));
  const start = firstWild === -1 ? glob : names.slice(0, firstWild).join('/');
  const isSkipped = (name: string): boolean =>
    name === '.git' || (name === 'node_modules' && firstWild !== -1 && !glob.includes(name));
  const below = (folder: string): string[] =>
    entriesOf(path.join(root, folder))
      .filter(({ name }) => !isSkipped(name))
      .flatMap((entry) => {
        const file = path.posix.join(folder, entry.name);
        return entry.isDirectory() ? below(file) : [file];
      });
  return [start, ...below(start)];
}

/** A path that is missing, or closed to the user, is skipped. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function statOf(file: string): Stats | undefined {
  try {
    return statSync(file);
  } catch {
    return undefined;
  }
}
