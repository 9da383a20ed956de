import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { type ArtifactStore, writeFileWhole } from '@crewbus/artifacts';
import { MAX_LFS_FILES_ASKED, type Supply, type SupplyRequest } from '@crewbus/protocol';
import { readState } from '../checkout/checkout.ts';
import { RepositoryError } from '../errors.ts';
import { Git, objectId } from '../git.ts';
import { isStored, lfsFilesNamedBy, storeLfsFiles } from '../parcel/lfs.ts';
import { startGitDirectory } from '../private/git-directory.ts';
import { listTree, MODES } from '../private/trees.ts';
import { boundariesOf, commitsAmong } from './known-commits.ts';

/** Resolves once the answer's artifacts are in the store. */
export type AskSupplier = (request: SupplyRequest, store: ArtifactStore) => Promise<Supply>;

interface Supplied {
  /** With all their history and their LFS files, the latest last. */
  commits: string[];
}

const COMMITS_REMEMBERED = 64;
const MAX_PACKS = 20;

/**
 * A runner's cache of what the merger has sent. It has the form of a working copy with no files checked out, and its
 * submodules are such caches too, so a workspace borrows from it just as it does from the user's repository.
 */
export class SuppliedRepository {
  private readonly gitDir: string;
  private readonly git: Git;

  /** Only one call of `fetch` may be under way at a time. `transit` holds what has arrived until it is unpacked. */
  constructor(
    readonly root: string,
    private readonly transit: ArtifactStore,
    private readonly submodule: string[] = [],
  ) {
    this.gitDir = path.join(root, '.git');
    const variables = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_DIR: this.gitDir };
    this.git = new Git(root, variables);
  }

  /** Afterwards the commit can be checked out, with the submodules and LFS files that the merger has. */
  async fetch(commit: string, ask: AskSupplier): Promise<void> {
    const stateFile = path.join(this.gitDir, 'supplied.json');
    const have = readState<Supplied>(stateFile)?.commits ?? [];
    if (!have.includes(commit)) {
      const want = { kind: 'commit', commit, have, boundaries: boundariesOf(this.gitDir) } as const;
      const supply = await this.request(want, ask);
      if (supply.kind !== 'pack') return;
      await this.unpack(commit, supply, have);
      if (supply.has_lfs) await this.fetchLfsFiles(commit, ask);
      writeFileWhole(stateFile, JSON.stringify({ commits: [...have, commit].slice(-COMMITS_REMEMBERED) }));
    }
    for (const { mode, path: place, id } of await listTree(this.git, commit)) {
      // Git refuses to check out a tree with such a name, and the cache must not follow one out of its folder.
      if (mode !== MODES.gitlink || /(^|\/)(\.\.?|\.git)(\/|$)/i.test(place)) continue;
      await new SuppliedRepository(path.join(this.root, place), this.transit, [...this.submodule, place]).fetch(
        id,
        ask,
      );
    }
  }

  private async request(want: SupplyRequest['want'], ask: AskSupplier): Promise<Supply> {
    await rm(this.transit.folder, { recursive: true, force: true });
    const supply = await ask({ submodule: this.submodule, want }, this.transit);
    if (supply.kind === 'refused') throw new RepositoryError(supply.reason);
    return supply;
  }

  private async unpack(commit: string, supply: Extract<Supply, { kind: 'pack' }>, have: string[]): Promise<void> {
    const { git, gitDir } = this;
    if (!existsSync(path.join(gitDir, 'HEAD'))) {
      const objectFormat = commit.length === 64 ? 'sha256' : 'sha1';
      const config = { core: { bare: 'false' }, lfs: { storage: 'lfs' } };
      const files = startGitDirectory(gitDir, { objectFormat, branch: 'none', alternates: [], config });
      for (const [name, content] of Object.entries(files)) writeFileWhole(path.join(gitDir, name), content);
    }
    const pack = this.transit.pathOf(supply.pack);
    await git.run(['index-pack', '--stdin', '--fix-thin'], { input: createReadStream(pack) });
    await rm(pack);

    const boundaries = await commitsAmong(git, [...boundariesOf(gitDir), ...supply.boundaries]);
    if (boundaries.size > 0)
      writeFileWhole(path.join(gitDir, 'shallow'), [...boundaries].map((id) => `${id}\n`).join(''));
    // Fails if anything is missing.
    await git.run(['rev-list', '--objects', '--quiet', objectId(commit), '--not', ...have.map(objectId), '--']);
    const packs = readdirSync(path.join(gitDir, 'objects', 'pack')).filter((name) => name.endsWith('.pack'));
    // Each landing adds one, and git looks into them all. This form of repack drops no object.
    if (packs.length > MAX_PACKS) await git.run(['repack', '-q', '-d', '-n', '--geometric=2']);
  }

  private async fetchLfsFiles(commit: string, ask: AskSupplier): Promise<void> {
    const store = path.join(this.gitDir, 'lfs');
    const named = await lfsFilesNamedBy(this.git, [`${objectId(commit)}^{tree}`]);
    const missing = named.filter((sha256) => !isStored(store, sha256));
    for (let start = 0; start < missing.length; start += MAX_LFS_FILES_ASKED) {
      const supply = await this.request({ kind: 'lfs', files: missing.slice(start, start + MAX_LFS_FILES_ASKED) }, ask);
      if (supply.kind === 'lfs') await storeLfsFiles(store, supply.files, this.transit);
      await rm(this.transit.folder, { recursive: true, force: true });
    }
  }
}
