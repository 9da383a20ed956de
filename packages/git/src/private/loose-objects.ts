import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { constants, deflateSync } from 'node:zlib';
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
    if (!existsSync(file)) writeFileWhole(file, deflateSync(object, { level: constants.Z_BEST_SPEED }), 0o444);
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
  const names = [...leaves.keys(), ...[...folders.keys()].map((name) => `${name}/`)].sort();
  const heads = names.map((name) =>
    leaves.has(name) ? `${leaves.get(name)?.mode} ${name}\0` : `40000 ${name.slice(0, -1)}\0`,
  );
  const ids = names.map((name) => (leaves.get(name) ?? folders.get(name.slice(0, -1)))?.id);
  const idBytes = Buffer.from(ids.join(''), 'hex').toString('latin1');
  const idLength = idBytes.length / names.length;
  return Buffer.from(
    heads.map((head, at) => head + idBytes.slice(at * idLength, (at + 1) * idLength)).join(''),
    'latin1',
  );
}
