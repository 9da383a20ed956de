import { lstatSync, readdirSync, renameSync, type Stats } from 'node:fs';
import path from 'node:path';
import { removeAll } from '@crewbus/git';
import type { Finding } from './finding.ts';

/** A folder has this suffix while it is being removed, so that no service takes half of it for the whole. */
const CONDEMNED = '.removing';

/** A folder of Crewbus's, in which others may have put things too. Nothing here follows a link. */
export class OwnFiles {
  constructor(private readonly root: string) {}

  pathOf(name: string): string {
    return path.join(this.root, name);
  }

  /** Nothing for a name that is missing, or that lies beyond a link. */
  stat(name: string): Stats | undefined {
    const parent = path.dirname(name);
    if (parent !== '.' && !this.stat(parent)?.isDirectory()) return undefined;
    return lstatSync(this.pathOf(name), { throwIfNoEntry: false });
  }

  /** The plain files or real folders in `folder` whose names fit. */
  list(folder: string, kind: 'file' | 'folder', pattern: RegExp): string[] {
    if (!this.stat(folder)?.isDirectory()) return [];
    return readdirSync(this.pathOf(folder), { withFileTypes: true })
      .filter((entry) => (kind === 'file' ? entry.isFile() : entry.isDirectory()))
      .filter(({ name }) => pattern.test(kind === 'folder' ? name.replace(CONDEMNED, '') : name))
      .map(({ name }) => path.join(folder, name));
  }

  /** One finding for all these files, or none if there are none. */
  garbage(name: string, what: string, files: string[]): Finding[] {
    if (files.length === 0) return [];
    const bytes = files.reduce((sum, file) => sum + bytesIn(Buffer.from(this.pathOf(file))), 0);
    const remove = (): void => {
      for (const file of files) this.remove(file);
    };
    return [{ kind: 'garbage', name, what, bytes, remove }];
  }

  private remove(name: string): void {
    const file = this.pathOf(name);
    const needsRenaming = this.stat(name)?.isDirectory() && !file.endsWith(CONDEMNED);
    if (needsRenaming) {
      removeAll(Buffer.from(file + CONDEMNED));
      renameSync(file, file + CONDEMNED);
    }
    removeAll(Buffer.from(needsRenaming ? file + CONDEMNED : file));
  }
}

/** Paths are bytes here, since a file's name needn't be UTF-8. A folder that is closed to us counts as empty. */
function bytesIn(file: Buffer): number {
  try {
    const stats = lstatSync(file);
    if (!stats.isDirectory()) return stats.size;
    return readdirSync(file, 'buffer').reduce(
      (sum, name) => sum + bytesIn(Buffer.concat([file, Buffer.from('/'), name])),
      0,
    );
  } catch {
    return 0;
  }
}
