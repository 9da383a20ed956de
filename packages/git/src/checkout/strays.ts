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

/** The coarsest clock of a file system. A change within it may leave a folder's time as it was. */
const CLOCK_STEP_MS = 2000;

/** A folder that held tracked names alone. No name can come or go without changing its `stamp`. */
interface TidyFolder {
  tree: FileTree;
  stamp: string;
}

/** Finds what doesn't belong in a worktree. `git clean` overlooks pipes, and any `.git` in a tracked folder. */
export class StrayFinder {
  private tidy = new Map<string, TidyFolder>();

  constructor(private readonly root: string) {}

  /** The outermost paths that are neither tracked nor kept. */
  find(tracked: FileTree, kept: PathSet): Stray[] {
    const strays: Stray[] = [];
    const tidy = new Map<string, TidyFolder>();
    const settledBeforeMs = Date.now() - CLOCK_STEP_MS;
    const visit = (place: Buffer, path: string, tree: FileTree | undefined): boolean => {
      const stats = openFolder(place);
      if (!stats) return false;
      const [key, stamp] = [place.toString('latin1'), `${stats.ino} ${stats.ctimeMs}`];
      const known = this.tidy.get(key);
      const isUnchanged = tree !== undefined && known?.tree === tree && known.stamp === stamp;
      const names = isUnchanged ? [...tree.folders.keys()] : namesBesideFiles(place, tree);
      const isTidy = names.length === tree?.folders.size && names.every((name) => tree.folders.has(name));
      if (isTidy && stats.ctimeMs < settledBeforeMs) tidy.set(key, { tree, stamp });
      for (const name of names) {
        const bytes = Buffer.from(name, 'latin1');
        const child = { path: path + bytes.toString(), place: childOf(place, bytes) };
        if (kept.has(child.path)) continue;
        const subtree = tree?.folders.get(name);
        const isEntered = (subtree || kept.hasFolder(child.path)) && visit(child.place, `${child.path}/`, subtree);
        if (!isEntered) strays.push(child);
      }
      return true;
    };
    visit(Buffer.from(this.root), '', tracked);
    this.tidy = tidy;
    return strays;
  }
}

/** All names in the folder but those of its tracked files, as FileTree spells them. */
function namesBesideFiles(folder: Buffer, tree: FileTree | undefined): string[] {
  const names: string[] = [];
  for (const entry of readdirSync(folder, { encoding: 'buffer', withFileTypes: true })) {
    const name = entry.name.toString('latin1');
    if (!tree?.leaves.has(name) || entry.isDirectory()) names.push(name);
  }
  return names;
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
