import { parentsOf } from './work-folder.ts';

/** A path stands for everything below it too. One that ends in a slash stands for the folder alone. */
export class PathSet {
  private readonly whole = new Set<string>();
  private readonly folders = new Set<string>();

  constructor(paths: Iterable<string>) {
    for (const path of paths) {
      if (!path.endsWith('/')) this.whole.add(path);
      if (this.folders.has(path.slice(0, Math.max(0, path.lastIndexOf('/'))))) continue;
      for (const parent of parentsOf(path)) this.folders.add(parent);
    }
  }

  has(path: string): boolean {
    return this.whole.has(path);
  }

  hasFolder(path: string): boolean {
    return this.folders.has(path);
  }

  covers(path: string): boolean {
    return this.whole.has(path) || parentsOf(path).some((parent) => this.whole.has(parent));
  }
}
