import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { writeFileWhole } from '@crewbus/artifacts';
import type { ObjectFormat } from '../user/locate.ts';
import { FileTree } from './file-tree.ts';
import { knowFileTree } from './read-file-tree.ts';
import { MODES, type TreeEntry } from './trees.ts';

/** Writes small objects as git does, which spares every task several processes. */
export class LooseObjects {
  constructor(
    private readonly gitDir: string,
    private readonly format: ObjectFormat,
  ) {}

  write(type: 'blob' | 'tree' | 'commit', content: Buffer): string {
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = createHash(this.format).update(object).digest('hex');
    const file = path.join(this.gitDir, 'objects', id.slice(0, 2), id.slice(2));
    if (!existsSync(file)) writeFileWhole(file, deflateSync(object), 0o444);
    return id;
  }

  /** `tree` with these entries. One that is `absent` removes its path, and the others displace whatever is in their way. */
  treeWith(tree: FileTree, entries: readonly TreeEntry[]): FileTree {
    const [leaves, folders] = [new Map(tree.leaves), new Map(tree.folders)];
    const below = new Map<string, TreeEntry[]>();
    for (const { path: place, mode, id } of entries) {
      const [first = '', ...rest] = place.split('/');
      const name = Buffer.from(first).toString('latin1');
      if (rest.length > 0) below.set(name, [...(below.get(name) ?? []), { path: rest.join('/'), mode, id }]);
      else if (mode === MODES.absent) leaves.delete(name);
      else if (leaves.set(name, { mode, id })) folders.delete(name);
    }
    for (const [name, inner] of below) {
      const folder = this.treeWith(folders.get(name) ?? FileTree.EMPTY, inner);
      folders.delete(name);
      if (folder.leaves.size + folder.folders.size === 0) continue;
      folders.set(name, folder);
      leaves.delete(name);
    }
    return knowFileTree(new FileTree(this.write('tree', contentOf(leaves, folders)), leaves, folders));
  }
}

/** Git sorts a folder as if its name ended in a slash. */
function contentOf(leaves: FileTree['leaves'], folders: FileTree['folders']): Buffer {
  const lines = [
    ...[...leaves].map(([name, { mode, id }]) => ({ key: name, head: `${mode} ${name}\0`, id })),
    ...[...folders].map(([name, { id }]) => ({ key: `${name}/`, head: `40000 ${name}\0`, id })),
  ].sort((one, other) => (one.key < other.key ? -1 : 1));
  const content = Buffer.alloc(lines.reduce((size, { head, id }) => size + head.length + id.length / 2, 0));
  let at = 0;
  for (const { head, id } of lines) {
    at += content.write(head, at, 'latin1');
    at += content.write(id, at, 'hex');
  }
  return content;
}
