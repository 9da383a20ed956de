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
    else restoreFile(place, Buffer.from(wanted));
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

/** Most differ only in a commit's id, and writing over a file is cheaper than making one. */
function restoreFile(file: Buffer, bytes: Buffer): void {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const isPlain = stats?.isFile() && stats.nlink === 1 && (stats.mode & OWNER_WRITES) === OWNER_WRITES;
  if (!isPlain || stats?.size !== bytes.length) {
    removeAll(file);
    writeFileSync(file, bytes);
  } else if (!readFileSync(file).equals(bytes)) writeFileSync(file, bytes, { flag: 'r+' });
}
