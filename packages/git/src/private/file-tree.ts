import { type Difference, MODES, type TreeEntry } from './trees.ts';

export type Leaf = Omit<TreeEntry, 'path'>;

/**
 * A git tree in memory. Trees share the folders that they have in common, so the work of comparing two follows the
 * size of the change, not of the repository. Names are kept as bytes (in latin1), since they needn't be UTF-8.
 */
export class FileTree {
  static readonly EMPTY = new FileTree('', new Map(), new Map());
  private knownEntries: { prefix: string; entries: readonly TreeEntry[] } | undefined;
  private knownChanges: { earlier: WeakRef<FileTree>; names: string[] } | undefined;
  private knownLandmarks: TreeEntry[] | undefined;

  constructor(
    readonly id: string,
    readonly leaves: ReadonlyMap<string, Leaf>,
    readonly folders: ReadonlyMap<string, FileTree>,
  ) {}

  /** Every file, link and submodule, in git's order. */
  entries(prefix = ''): readonly TreeEntry[] {
    if (this.knownEntries?.prefix === prefix) return this.knownEntries.entries;
    const entries: TreeEntry[] = [];
    for (const name of [...this.leaves.keys(), ...[...this.folders.keys()].map((folder) => `${folder}/`)].sort()) {
      const [path, leaf] = [prefix + textOf(name), this.leaves.get(name)];
      if (leaf) entries.push({ path, mode: leaf.mode, id: leaf.id });
      else for (const entry of this.folders.get(name.slice(0, -1))?.entries(path) ?? []) entries.push(entry);
    }
    this.knownEntries = { prefix, entries };
    return entries;
  }

  /** The submodules and the attribute files, which every checkout has to look at. */
  landmarks(): TreeEntry[] {
    if (this.knownLandmarks) return this.knownLandmarks;
    const found: TreeEntry[] = [];
    this.leaves.forEach((leaf, name) => {
      if (leaf.mode === MODES.gitlink || name === '.gitattributes') found.push({ path: textOf(name), ...leaf });
    });
    for (const [name, folder] of this.folders) {
      for (const entry of folder.landmarks()) found.push({ ...entry, path: `${textOf(name)}/${entry.path}` });
    }
    this.knownLandmarks = found;
    return found;
  }

  entryAt(path: string): TreeEntry | undefined {
    const names = bytesOf(path).split('/');
    const name = names.pop() ?? '';
    const leaf = names.reduce<FileTree | undefined>((tree, step) => tree?.folders.get(step), this)?.leaves.get(name);
    return leaf && { path, ...leaf };
  }

  /** Whether a file at `path` could not exist without changing something in this tree. */
  collidesWith(path: string): boolean {
    let tree: FileTree | undefined = this;
    for (const name of bytesOf(path).split('/')) {
      if (tree?.leaves.has(name)) return true;
      tree = tree?.folders.get(name);
    }
    return tree !== undefined;
  }

  /** As it lies on disk: each submodule is a folder, with what `contentOf` gives for its path. */
  withSubmodules(contentOf: (path: string) => FileTree | undefined, prefix = ''): FileTree {
    if (!this.landmarks().some(({ mode }) => mode === MODES.gitlink)) return this;
    const [leaves, folders] = [new Map(this.leaves), new Map(this.folders)];
    for (const [name, { mode }] of this.leaves) {
      if (mode !== MODES.gitlink) continue;
      leaves.delete(name);
      folders.set(name, contentOf(prefix + textOf(name)) ?? FileTree.EMPTY);
    }
    for (const [name, folder] of folders)
      folders.set(name, folder.withSubmodules(contentOf, `${prefix}${textOf(name)}/`));
    return new FileTree('', leaves, folders);
  }

  /** What `git diff-tree -r --no-renames` lists, in its order. */
  differencesTo(other: FileTree, prefix = '', found: Difference[] = []): Difference[] {
    for (const name of other.namesChangedSince(this)) {
      const path = prefix + textOf(name);
      if (name.endsWith('/')) {
        const folderOf = (tree: FileTree): FileTree => tree.folders.get(name.slice(0, -1)) ?? FileTree.EMPTY;
        folderOf(this).differencesTo(folderOf(other), path, found);
        continue;
      }
      const [before, after] = [this.leaves.get(name), other.leaves.get(name)];
      const absent = { mode: MODES.absent, id: '0'.repeat((before ?? after)?.id.length ?? 0) };
      found.push({ path, before: { path, ...(before ?? absent) }, after: { path, ...(after ?? absent) } });
    }
    return found;
  }

  /** Sorted, and each folder's with a slash. One change is asked about several times, so the last answer is kept. */
  private namesChangedSince(earlier: FileTree): string[] {
    if (this.knownChanges?.earlier.deref() === earlier) return this.knownChanges.names;
    const leaves = differingKeys(earlier.leaves, this.leaves, (one, two) => one.id === two.id && one.mode === two.mode);
    const folders = differingKeys(earlier.folders, this.folders, (one, two) => one.id === two.id);
    const names = [...leaves, ...folders.map((name) => `${name}/`)].sort();
    this.knownChanges = { earlier: new WeakRef(earlier), names };
    return names;
  }
}

function differingKeys<Value>(
  before: ReadonlyMap<string, Value>,
  after: ReadonlyMap<string, Value>,
  isSame: (one: Value, two: Value) => boolean,
): string[] {
  const keys: string[] = [];
  let kept = 0;
  after.forEach((value, key) => {
    const old = before.get(key);
    if (old) kept += 1;
    if (!old || !isSame(old, value)) keys.push(key);
  });
  if (kept < before.size) for (const key of before.keys()) if (!after.has(key)) keys.push(key);
  return keys;
}

function textOf(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

function bytesOf(text: string): string {
  return Buffer.from(text).toString('latin1');
}
