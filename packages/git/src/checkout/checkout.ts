import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { overwriteFile, writeFileWhole } from '@crewbus/artifacts';
import { matcherOf } from '@crewbus/protocol';
import { GitError } from '../errors.ts';
import { foldersBehind } from '../private/borrowing.ts';
import type { FileTree } from '../private/file-tree.ts';
import type { PrivateRepository } from '../private/private-repository.ts';
import type { TreeEntry } from '../private/trees.ts';
import { type Edit, type Exemptions, editsIn, treeWith } from './edits.ts';
import { Layer } from './layer.ts';
import { PathSet } from './path-set.ts';
import { findSetAsideWork, restoreSetAsideWork } from './set-aside-work.ts';
import { itemise, type Stray, StrayFinder } from './strays.ts';
import { writeThrowaway } from './throwaway-repository.ts';
import { removeAll, WorkFolder } from './work-folder.ts';

export interface Layout {
  commit: string;
  /** What the folder starts with: the commit itself, or a tree with uncommitted work on top of it. */
  tree: string;
  /** Globs of files that are left out. */
  hidden: string[];
}

interface State extends Layout {
  /** The throwaway repository's first HEAD. */
  head: string;
  /** While set, whatever differs from `tree` is nobody's work: a reset, setup or checks are under way. */
  busy: boolean;
}

interface Contents {
  top: Layer;
  submodules: Layer[];
  /** Of every layer. */
  tracked: FileTree;
}

/**
 * A reused working folder, whose index and objects belong to a private repository. In its methods, `foreign` lists
 * the untracked paths that belong there without being anyone's work, in the form that PathSet takes.
 */
export class Checkout {
  readonly folder: WorkFolder;
  private readonly stateFile: string;
  private readonly strayFinder: StrayFinder;
  private state: State | null;
  private contents: Contents | null = null;
  private lastAsked = '';

  /** The worktree is `work` in `home`. It is left as it is until `reset`. */
  constructor(
    home: string,
    readonly repository: PrivateRepository,
  ) {
    this.folder = new WorkFolder(path.resolve(home, 'work'));
    this.strayFinder = new StrayFinder(this.folder.root);
    this.stateFile = path.resolve(home, 'checkout.json');
    this.state = readState<State>(this.stateFile);
    // Once an agent has removed its .git, git would otherwise search upwards and might find the user's.
    writeFileWhole(path.resolve(home, '.git'), 'gitdir: no-repository-here\n');
  }

  /** Null before the first reset. */
  get layout(): Layout | null {
    return this.state && { commit: this.state.commit, tree: this.state.tree, hidden: this.state.hidden };
  }

  /** False when a crash cut a reset, setup or checks short, or the folder itself was taken away. */
  get isSound(): boolean {
    return this.state?.busy === false && this.folder.stat('') !== undefined;
  }

  /**
   * Leaves the layout's files and nothing else. `foreign` paths stay too, unless the tree collides with any. In a folder
   * that is `unused` since its last reset, only the files that differ between the two layouts are looked at.
   */
  async reset(layout: Layout, foreign: string[], { unused = false } = {}): Promise<{ keptForeign: boolean }> {
    const { top, submodules, tracked } = await this.contentsOf(layout);
    const keptForeign = !foreign.some((file) => tracked.collidesWith(file));
    const asked = JSON.stringify([layout.commit, layout.tree, layout.hidden, foreign]);
    if (unused && asked === this.lastAsked) return { keptForeign };
    this.lastAsked = asked;

    const state = { ...layout, head: layout.commit, busy: true };
    this.save(state);
    this.folder.makeFolder('');
    for (const stray of this.strayFinder.find(tracked, new PathSet(keptForeign ? foreign : []))) {
      if (stray.path !== '.git') removeAll(stray.place);
    }

    const isHidden = layout.hidden.length > 0 ? matcherOf(layout.hidden) : null;
    for (const layer of [top, ...submodules]) {
      await (unused && layer === top ? layer.writeDifferences() : layer.writeFiles());
      const head = await writeThrowaway(layer, isHidden && ((file) => isHidden(layer.prefix + file)));
      if (layer === top) state.head = head;
    }
    for (const { path: file } of isHidden ? tracked.entries() : []) if (isHidden?.(file)) this.folder.erase(file);
    this.save({ ...state, busy: false });
    return { keptForeign };
  }

  /** Runs commands whose traces a salvage after a crash must not take for work. */
  async whileBusy<T>(run: () => Promise<T>): Promise<T> {
    this.save({ ...this.current(), busy: true });
    const result = await run();
    this.save({ ...this.current(), busy: false });
    return result;
  }

  /** What git in the folder reads from outside it. Nothing where files are hidden, since they would be there. */
  async borrowedFolders(): Promise<string[]> {
    const layout = this.current();
    if (layout.hidden.length > 0) return [];
    const { top, submodules } = await this.contentsOf(layout);
    return [top, ...submodules].flatMap(({ repository }) => foldersBehind(path.join(repository.gitDir, 'objects')));
  }

  /** Whether a file at this path would displace a tracked one. */
  async trackedMatcher(): Promise<(file: string) => boolean> {
    const { tracked } = await this.contentsOf(this.current());
    return (file) => tracked.collidesWith(file);
  }

  /** The files of the layout, or of another tree, those of submodules included. */
  async entriesOf(tree: string): Promise<TreeEntry[]> {
    const { top, submodules } = await this.contentsOf({ ...this.current(), tree });
    return top.files.entries().concat(...submodules.map(({ prefix, files }) => files.entries(prefix)));
  }

  /** The same, as a tree in which each submodule is a folder. */
  async filesOf(tree: string): Promise<FileTree> {
    return (await this.contentsOf({ ...this.current(), tree })).tracked;
  }

  /** Everything that is neither tracked nor foreign, ignored or not, in the form that `foreign` takes. */
  async untracked(foreign: string[]): Promise<string[]> {
    return (await this.strays(foreign)).filter((stray) => path.basename(stray.path) !== '.git').flatMap(itemise);
  }

  async edits(foreign: string[]): Promise<Edit[]> {
    return editsIn((await this.contentsOf(this.current())).top, this.exemptions(foreign));
  }

  /** A commit or a tree that holds the layout with these edits. */
  async treeWith(edits: Edit[]): Promise<string> {
    const { top } = await this.contentsOf(this.current());
    return edits.length > 0 ? treeWith(top, edits) : top.tree;
  }

  /** No commit of the top repository can hold these. */
  async editsInSubmodules(foreign: string[]): Promise<string[]> {
    const { top, submodules } = await this.contentsOf(this.current());
    const gitlinks = [top, ...submodules].flatMap((layer) =>
      layer.gitlinks().map((entry) => layer.prefix + entry.path),
    );
    if (gitlinks.length === 0) return [];
    const exemptions = this.exemptions(foreign);
    const isThere = (folder: string): boolean => this.folder.stat(folder)?.isDirectory() === true;
    const paths = gitlinks.filter((folder) => !isThere(folder) && !exemptions.isHidden(folder));
    for (const layer of submodules.filter(({ prefix }) => isThere(prefix))) {
      for (const edit of await editsIn(layer, exemptions)) paths.push(layer.prefix + edit.path);
    }
    // One that the user hasn't initialised is an empty folder, unless the agent has fetched it.
    const isEmpty = (folder: string): boolean =>
      !submodules.some(({ prefix }) => prefix === `${folder}/`) && !this.folder.stat(`${folder}/.git`);
    const empty = new PathSet(gitlinks.filter(isEmpty));
    const strays = (await this.strays(foreign)).map((stray) => stray.path).filter((file) => empty.covers(file));
    return [...new Set([...paths, ...strays])];
  }

  /** If the folder shows no work, writes into it what the agent stashed, or committed and then left. */
  async restoreSetAsideWork(foreign: string[]): Promise<void> {
    const work = findSetAsideWork(this.folder);
    if (!work || !(await this.showsNoWork(foreign))) return;
    const { top } = await this.contentsOf(this.current());
    await restoreSetAsideWork(top, this.current().head, work).catch((error: unknown) => {
      // The agent may have wrecked its repository, and then there is nothing to restore.
      if (!(error instanceof GitError)) throw error;
    });
  }

  /** A stash takes the layout's uncommitted work with it, which leaves the bare commit. */
  private async showsNoWork(foreign: string[]): Promise<boolean> {
    const { commit, tree } = this.current();
    const edits = await this.edits(foreign);
    const uncommitted = new Set(await this.repository.changedPaths(commit, tree));
    if (edits.some((edit) => !uncommitted.has(edit.path))) return false;
    return edits.length === 0 || (await this.repository.changedPaths(commit, await this.treeWith(edits))).length === 0;
  }

  private async strays(foreign: string[]): Promise<Stray[]> {
    return this.strayFinder.find((await this.contentsOf(this.current())).tracked, new PathSet(foreign));
  }

  private exemptions(foreign: string[]): Exemptions {
    const paths = new PathSet(foreign);
    return { isForeign: (file) => paths.covers(file), isHidden: matcherOf(this.current().hidden) };
  }

  private async contentsOf({ commit, tree }: Layout): Promise<Contents> {
    if (this.contents?.top.commit === commit && this.contents.top.tree === tree) return this.contents;
    const top = await Layer.top(this.repository, this.folder.root, commit, tree);
    const submodules = await top.submodules();
    const tracked = top.files.withSubmodules((place) => submodules.find(({ prefix }) => prefix === `${place}/`)?.files);
    this.contents = { top, submodules, tracked };
    return this.contents;
  }

  private current(): State {
    if (!this.state) throw new Error(`nothing is checked out in ${this.folder.root}`);
    return this.state;
  }

  private save(state: State): void {
    overwriteFile(this.stateFile, JSON.stringify(state));
    this.state = { ...state };
  }
}

/** A power cut can leave a newly written file empty, which counts as missing. */
export function readState<State>(file: string): State | null {
  return JSON.parse((existsSync(file) && readFileSync(file, 'utf8')) || 'null');
}
