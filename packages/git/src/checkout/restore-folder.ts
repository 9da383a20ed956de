import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { childOf, openFolder, removeAll } from './work-folder.ts';

/** By name: a file's text, or a folder's content. */
export interface FolderContent {
  [name: string]: string | FolderContent;
}

const OWNER_WRITES = 0o600;

/**
 * Leaves exactly this content, whatever was done to the folder, and follows no link. What is right already stays,
 * since removing a folder costs far more than reading it.
 */
export function restoreFolder(folder: Buffer, content: FolderContent): void {
  if (openFolder(folder)) {
    for (const name of readdirSync(folder, 'buffer')) {
      if (!Object.hasOwn(content, name.toString())) removeAll(childOf(folder, name));
    }
  } else {
    removeAll(folder);
    mkdirSync(folder);
  }
  for (const [name, wanted] of Object.entries(content)) {
    const place = childOf(folder, Buffer.from(name));
    if (typeof wanted !== 'string') restoreFolder(place, wanted);
    else if (!holds(place, Buffer.from(wanted))) {
      removeAll(place);
      writeFileSync(place, wanted);
    }
  }
}

export function folderContentOf(files: Record<string, string>): FolderContent {
  const root: FolderContent = {};
  for (const [path, text] of Object.entries(files)) {
    const names = path.split('/');
    const last = names.pop() ?? '';
    const folder = names.reduce((parent, name) => {
      parent[name] ??= {};
      return parent[name] as FolderContent;
    }, root);
    folder[last] = text;
  }
  return root;
}

function holds(file: Buffer, bytes: Buffer): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const isPlain = stats?.isFile() && stats.nlink === 1 && (stats.mode & OWNER_WRITES) === OWNER_WRITES;
  return isPlain === true && stats?.size === bytes.length && readFileSync(file).equals(bytes);
}
