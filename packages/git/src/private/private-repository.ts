import path from 'node:path';
import { Readable } from 'node:stream';
import { type ArtifactStore, writeFileWhole } from '@crewbus/artifacts';
import type { Parcel, Scope } from '@crewbus/protocol';
import { GitError, ParcelError } from '../errors.ts';
import { Git, objectId } from '../git.ts';
import { packBundle, type Range, unpackBundle } from '../parcel/bundle.ts';
import { packLfsFiles, storeLfsFiles } from '../parcel/lfs.ts';
import { findViolations, type Violation } from '../scope/violations.ts';
import type { UserRepository } from '../user/user-repository.ts';
import { borrowFrom, copyShallowBoundaries } from './borrowing.ts';
import { type CommitLinks, linksIn, type Merge, mergeCommits, type NewCommit, textOfCommit } from './commits.ts';
import type { FileTree } from './file-tree.ts';
import { lfsConfig, startGitDirectory } from './git-directory.ts';
import { LooseObjects } from './loose-objects.ts';
import { type GitObject, ObjectReader } from './object-reader.ts';
import { readFileTree } from './read-file-tree.ts';
import { RecentAnswers } from './recent-answers.ts';
import { type Difference, MODES, putInIndex, type TreeEntry, withScratchIndex } from './trees.ts';

export interface FileContent {
  path: string;
  content: string;
}

/** For all repositories, since many worktrees start from one commit. It doesn't tell whether a repository has that commit. */
const treesOfCommits = new RecentAnswers<string>(64);

/** A git directory that Crewbus owns. It reads the user's objects, and none of the user's config. It has no refs. */
export class PrivateRepository {
  /** For this package's own use. */
  readonly objects: LooseObjects;
  private readonly isolated: Git;
  private readonly commits = new RecentAnswers<CommitLinks>(256);
  private readonly trees = new RecentAnswers<FileTree>(4);
  private readonly reader: ObjectReader;

  private constructor(
    readonly gitDir: string,
    readonly source: UserRepository,
    /** The folders of objects that it borrows. */
    readonly alternates: string[],
  ) {
    const variables = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };
    this.isolated = new Git(gitDir, { ...variables, GIT_DIR: gitDir });
    this.objects = new LooseObjects(gitDir, source.objectFormat);
    this.reader = new ObjectReader(this.isolated);
  }

  /** Creates it if need be. */
  static async open(folder: string, source: UserRepository): Promise<PrivateRepository> {
    const gitDir = path.resolve(folder);
    const alternates = borrowFrom(source, gitDir);
    const core = { bare: 'true', excludesFile: '/dev/null', attributesFile: '/dev/null', safeCrlf: 'false' };
    const config = { core, ...lfsConfig(gitDir) };
    const files = startGitDirectory(gitDir, { objectFormat: source.objectFormat, branch: 'none', alternates, config });
    for (const [name, content] of Object.entries(files)) writeFileWhole(path.join(gitDir, name), content);
    return new PrivateRepository(gitDir, source, alternates);
  }

  /** For this package's own use. */
  git(): Git {
    copyShallowBoundaries(this.source, this.gitDir);
    return this.isolated;
  }

  async receive(parcel: Parcel, artifacts: ArtifactStore): Promise<void> {
    await storeLfsFiles(path.join(this.gitDir, 'lfs'), parcel.lfs, artifacts);
    await unpackBundle(this.git(), parcel, artifacts);
    const tree = await this.treeOf(parcel.commit);
    if (tree !== parcel.tree) throw new ParcelError(parcel.commit, `names tree ${parcel.tree}, but holds ${tree}`);
  }

  async pack({ base, commit }: Range, artifacts: ArtifactStore): Promise<Parcel> {
    const range = { base: objectId(base), commit: objectId(commit) };
    const [tree, bundle, lfs] = await Promise.all([
      this.treeOf(commit),
      packBundle(this.git(), range, artifacts),
      packLfsFiles(this.git(), path.join(this.gitDir, 'lfs'), range, artifacts),
    ]);
    return { ...range, tree, bundle, lfs };
  }

  async parentsOf(commit: string): Promise<string[]> {
    return [...(await this.linksOf(commit)).parents];
  }

  async treeOf(commit: string): Promise<string> {
    return (await this.linksOf(commit)).tree;
  }

  /** A commit is its own ancestor. */
  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    for (let at: string | undefined = descendant; at; at = this.commits.peek(at)?.parents[0]) {
      if (at === ancestor) return true;
    }
    const args = ['merge-base', '--is-ancestor', objectId(ancestor), objectId(descendant)];
    return (await this.git().run(args, { answers: [1] })).code === 0;
  }

  async merge(ours: string, theirs: string): Promise<Merge> {
    if (this.commits.peek(theirs)?.parents.includes(ours)) return { kind: 'clean', tree: await this.treeOf(theirs) };
    return mergeCommits(this.git(), ours, theirs);
  }

  async commit(commit: NewCommit): Promise<string> {
    const id = this.objects.write('commit', Buffer.from(textOfCommit(commit)));
    this.commits.remember(id, { tree: commit.tree, parents: [...new Set(commit.parents)] });
    return id;
  }

  /** The tree of `commitOrTree` with these files written into it. */
  async withFiles(commitOrTree: string, files: FileContent[]): Promise<string> {
    const entries: TreeEntry[] = [];
    for (const file of files) {
      const id = await this.git().line(['hash-object', '-w', '--stdin'], { input: file.content });
      entries.push({ path: file.path, mode: MODES.file, id });
    }
    return this.withEntries(commitOrTree, entries);
  }

  withEntries(commitOrTree: string, entries: TreeEntry[]): Promise<string> {
    return withScratchIndex(this.git(), this.gitDir, async (git) => {
      await git.run(['read-tree', objectId(commitOrTree)]);
      await putInIndex(git, entries);
      return git.line(['write-tree']);
    });
  }

  /** Null unless the path is a file or a link, whose text is its target. */
  async readFile(commitOrTree: string, file: string): Promise<string | null> {
    const name = path.posix.normalize(file);
    if (name.startsWith('../') || name.includes('\0')) return null;
    const input = `${objectId(commitOrTree)}:${name}\0`;
    const { stdout } = await this.git().run(['cat-file', '--batch=%(objecttype)', '-z'], { input });
    const answer = stdout.toString();
    return answer.startsWith('blob\n') ? answer.slice('blob\n'.length, -1) : null;
  }

  /** Whether any file, or any file's path, holds this text. */
  async holdsText(commit: string, text: string): Promise<boolean> {
    const longestLine = text.split(/\r?\n/).reduce((one, other) => (other.length > one.length ? other : one));
    const args = ['grep', '-l', '-z', '--fixed-strings', '-f', '-', objectId(commit)];
    // As a stream, since other input passes through a temporary file, and the text may be a secret.
    for (const match of await this.git().fields(args, { input: Readable.from([longestLine]), answers: [1] })) {
      if ((await this.readFile(commit, match.slice(commit.length + 1)))?.includes(text)) return true;
    }
    return (await this.fileTree(commit)).entries().some((entry) => entry.path.includes(text));
  }

  async changedPaths(from: string, to: string): Promise<string[]> {
    return (await this.differences(from, to)).map((difference) => difference.path);
  }

  /** The change as a unified diff. With `binary`, it holds all that `git apply` needs. */
  async patch(from: string, to: string, { binary = false } = {}): Promise<Buffer> {
    const args = ['-c', 'core.quotePath=false', 'diff-tree', binary ? '--binary' : '-p', objectId(from), objectId(to)];
    return (await this.git().run([...args, '--'])).stdout;
  }

  async differences(from: string, to: string): Promise<Difference[]> {
    return from === to ? [] : (await this.fileTree(from)).differencesTo(await this.fileTree(to));
  }

  fileTree(commitOrTree: string): Promise<FileTree> {
    const id = this.commits.peek(commitOrTree)?.tree ?? treesOfCommits.peek(commitOrTree) ?? commitOrTree;
    return this.trees.get(id, async () => {
      if (id !== commitOrTree) return readFileTree(id, (folder) => this.reader.read(folder));
      const object = await this.reader.read(id);
      if (object.type !== 'tree') return this.fileTree(this.rememberCommit(id, object).tree);
      return readFileTree(id, async (folder) => (folder === id ? object : this.reader.read(folder)));
    });
  }

  /** What the change from one commit or tree to another does that its scope forbids. */
  async violations(from: string, to: string, scope: Scope): Promise<Violation[]> {
    return findViolations(this.git(), { from, to, differences: await this.differences(from, to) }, scope);
  }

  private linksOf(commit: string): Promise<CommitLinks> {
    return this.commits.get(commit, async () => this.rememberCommit(commit, await this.reader.read(commit)));
  }

  private rememberCommit(id: string, { type, content }: GitObject): CommitLinks {
    if (type !== 'commit')
      throw new GitError(['cat-file', 'commit', id], this.gitDir, `bad object ${id}: it is a ${type}`);
    const links = linksIn(content.toString());
    treesOfCommits.remember(id, links.tree);
    return this.commits.remember(id, links);
  }
}
