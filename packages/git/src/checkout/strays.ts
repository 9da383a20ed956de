import { readdirSync } from 'node:fs';
import type { FileTree } from '../private/file-tree.ts';
import type { PathSet } from './path-set.ts';
import { childOf, openFolder } from './work-folder.ts';

export interface Stray {
  path: string;
  place: Buffer;
}

/** A bigger folder, such as node_modules, is named as a whole. */
const ITEMISED_PATHS = 200;

/**
 * The outermost paths that are neither tracked nor kept. `git clean` would cost a process, and it overlooks pipes
 * and any `.git` in a tracked folder.
 */
export function straysIn(root: string, tracked: FileTree, kept: PathSet): Stray[] {
  const strays: Stray[] = [];
  const visit = (folder: Buffer, prefix: string, tree: FileTree | undefined): void => {
    for (const entry of readdirSync(folder, { encoding: 'buffer', withFileTypes: true })) {
      const name = entry.name.toString('latin1');
      if (tree?.leaves.has(name) && !entry.isDirectory()) continue;
      const path = prefix + entry.name.toString();
      if (kept.has(path)) continue;
      const [place, subtree] = [childOf(folder, entry.name), tree?.folders.get(name)];
      if ((subtree || kept.hasFolder(path)) && openFolder(place)) visit(place, `${path}/`, subtree);
      else strays.push({ path, place });
    }
  };
  if (openFolder(root)) visit(Buffer.from(root), '', tracked);
  return strays;
}

/** Names a small folder's content path by path, so that what is added to it later can be told apart. */
export function itemise(stray: Stray): string[] {
  const paths: string[] = [];
  const ahead = [stray];
  for (let next = ahead.pop(); next; next = ahead.pop()) {
    const isFolder = openFolder(next.place);
    paths.push(isFolder ? `${next.path}/` : next.path);
    const names = isFolder ? readdirSync(next.place, 'buffer') : [];
    if (paths.length + ahead.length + names.length > ITEMISED_PATHS) return [stray.path];
    for (const name of names) ahead.push({ path: `${next.path}/${name}`, place: childOf(next.place, name) });
  }
  return paths;
}
