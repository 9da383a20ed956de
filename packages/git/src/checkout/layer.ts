import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { GitError, RepositoryError } from '../errors.ts';
import type { Git } from '../git.ts';
import type { FileTree } from '../private/file-tree.ts';
import { PrivateRepository } from '../private/private-repository.ts';
import { MODES, type TreeEntry } from '../private/trees.ts';
import { UserRepository } from '../user/user-repository.ts';

/** One repository's share of a checkout: the top one's, or a submodule's. */
export class Layer {
  readonly indexFile: string;

  private constructor(
    readonly repository: PrivateRepository,
    readonly root: string,
    /** Leads from the top of the checkout to `root`: empty, or with a slash at its end. */
    readonly prefix: string,
    readonly commit: string,
    /** What is in the folder: the commit, or a tree with further work. */
    readonly tree: string,
    readonly files: FileTree,
  ) {
    this.indexFile = path.join(repository.gitDir, 'index');
  }

  static async top(repository: PrivateRepository, root: string, commit: string, tree: string): Promise<Layer> {
    return new Layer(repository, root, '', commit, tree, await repository.fileTree(tree));
  }

  /** The submodules that the user has initialised, at any depth, outermost first. */
  async submodules(): Promise<Layer[]> {
    const layers: Layer[] = [];
    for (const gitlink of this.gitlinks()) {
      const layer = await this.submodule(gitlink);
      if (layer) layers.push(layer, ...(await layer.submodules()));
    }
    return layers;
  }

  gitlinks(): TreeEntry[] {
    return this.files.landmarks().filter(({ mode }) => mode === MODES.gitlink);
  }

  git(): Git {
    return this.repository.git().with({ folder: this.root, variables: { GIT_WORK_TREE: this.root } });
  }

  /** The index only ever records files that git wrote here, so whatever else was touched is written again. */
  async writeFiles(): Promise<void> {
    rmSync(`${this.indexFile}.lock`, { force: true });
    this.dropIndexIfAttributesChanged();
    const readTree = (): Promise<unknown> => this.git().run(['read-tree', '--reset', '-u', this.tree]);
    await readTree().catch(() => {
      // A crash may have damaged the index, which is only a cache.
      rmSync(this.indexFile, { force: true });
      return readTree();
    });
  }

  /** For a folder that still is as its index says. If git finds that it isn't, all files are looked at after all. */
  async writeDifferences(): Promise<void> {
    this.dropIndexIfAttributesChanged();
    const { code } = await this.git().run(['read-tree', '-m', '-u', this.tree], { answers: 'any' });
    if (code !== 0) await this.writeFiles();
  }

  /** Git takes the index's own time to know which files may have changed unnoticed, so the copy keeps it. */
  copyIndexTo(file: string): void {
    const seconds = Math.floor(statSync(this.indexFile).mtimeMs / 1000);
    copyFileSync(this.indexFile, file);
    utimesSync(file, seconds, seconds);
  }

  /** New attributes change how unchanged files are written, which git doesn't notice. */
  private dropIndexIfAttributesChanged(): void {
    const attributes = JSON.stringify(this.files.landmarks().filter(({ mode }) => mode !== MODES.gitlink));
    const file = path.join(this.repository.gitDir, 'index-attributes.json');
    if (existsSync(file) && readFileSync(file, 'utf8') === attributes) return;
    rmSync(this.indexFile, { force: true });
    writeFileSync(file, attributes);
  }

  private async submodule({ path: place, id: commit }: TreeEntry): Promise<Layer | null> {
    const original = path.join(this.repository.source.root, place);
    if (!existsSync(path.join(original, '.git'))) return null;
    const gitDir = path.join(this.repository.gitDir, 'submodules', createHash('sha256').update(place).digest('hex'));
    const repository = await PrivateRepository.open(gitDir, await UserRepository.open(original));
    // Not `fileTree`, which may know the commit from another clone.
    const tree = await repository.treeOf(commit).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      throw new RepositoryError(
        `the submodule ${original} lacks commit ${commit}; run "git submodule update --recursive", or fetch it there`,
      );
    });
    const files = await repository.fileTree(tree);
    return new Layer(repository, path.join(this.root, place), `${this.prefix}${place}/`, commit, commit, files);
  }
}
