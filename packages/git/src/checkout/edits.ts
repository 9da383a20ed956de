import { createHash } from 'node:crypto';
import { chmodSync, readFileSync, type Stats } from 'node:fs';
import { SMALL_BYTES } from '@crewbus/artifacts';
import { nulTerminated } from '../git.ts';
import { MODES, type TreeEntry, withScratchIndex } from '../private/trees.ts';
import type { Layer } from './layer.ts';
import { PathSet } from './path-set.ts';
import { WorkFolder } from './work-folder.ts';

export interface Edit {
  path: string;
  /** A `misnamed` file's name isn't UTF-8, so no message could name it, and it is left out of the tree. */
  kind: 'written' | 'deleted' | 'misnamed';
}

/** Both take a path from the top of the checkout. */
export interface Exemptions {
  /** Setup's outputs and copied files, which are nobody's work. */
  isForeign: (file: string) => boolean;
  isHidden: (file: string) => boolean;
}

/** Each round uncovers one more level of repositories inside repositories. */
const MAX_NESTING = 32;
const COMPARED_BYTES = 16 * 1024 * 1024;
const MAX_PLAIN_EDITS = 50;
const OWNER_READS = 0o400;
const OWNER_RUNS = 0o100;

/** How a layer's folder differs from its tree, leaving out its submodules. Paths are relative to the layer. */
export async function editsIn(layer: Layer, { isForeign, isHidden }: Exemptions): Promise<Edit[]> {
  const folder = new WorkFolder(layer.root);
  const candidates = await candidatesIn(layer, folder, isForeign);
  return [...candidates].flatMap((path): Edit[] => {
    const stats = folder.stat(path);
    const entry = layer.files.entryAt(path);
    if (!stats && path.includes('\uFFFD')) return [{ path, kind: 'misnamed' }];
    if (!stats?.isFile() && !stats?.isSymbolicLink()) {
      return entry && !isHidden(layer.prefix + path) ? [{ path, kind: 'deleted' }] : [];
    }
    if (stats.isFile() && !(stats.mode & OWNER_READS)) chmodSync(folder.pathOf(path), stats.mode | OWNER_READS);
    return entry && isVerbatim(folder.pathOf(path), stats, entry) ? [] : [{ path, kind: 'written' }];
  });
}

/** Git won't look inside a nested repository, so its `.git` goes, and plain files remain. */
async function candidatesIn(
  layer: Layer,
  folder: WorkFolder,
  isForeign: Exemptions['isForeign'],
): Promise<Set<string>> {
  const submodules = new PathSet(layer.gitlinks().map(({ path }) => path));
  for (let depth = 0; ; depth++) {
    const listed = await layer.git().fields(['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
    const paths = listed
      .map((path) => path.replace(/\/$/, ''))
      .filter((path) => !submodules.covers(path) && !isForeign(layer.prefix + path));
    const nested = paths.map((path) => `${path}/.git`).filter((gitDir) => folder.stat(gitDir));
    if (nested.length === 0 || depth === MAX_NESTING) return new Set(paths);
    for (const gitDir of nested) folder.remove(gitDir);
  }
}

/** A file that was committed against its attributes, with CRLF say, looks modified to git even when untouched. */
function isVerbatim(file: string, stats: Stats, entry: TreeEntry): boolean {
  const mode = stats.mode & OWNER_RUNS ? MODES.program : MODES.file;
  if (!stats.isFile() || mode !== entry.mode || stats.size > COMPARED_BYTES) return false;
  const hash = createHash(entry.id.length === 64 ? 'sha256' : 'sha1');
  return hash.update(`blob ${stats.size}\0`).update(readFileSync(file)).digest('hex') === entry.id;
}

/** The layer's tree with the edits made. The layer's own index stays as it is. */
export async function treeWith(layer: Layer, edits: Edit[]): Promise<string> {
  if (arePlain(layer, edits)) return layer.repository.objects.treeWith(layer.files, plainEntriesOf(layer, edits)).id;
  return withScratchIndex(layer.git(), layer.repository.gitDir, async (git, indexFile) => {
    layer.copyIndexTo(indexFile);
    const update = async (kind: Edit['kind'], options: string[]): Promise<void> => {
      const paths = edits.filter((edit) => edit.kind === kind).map(({ path }) => path);
      if (paths.length > 0)
        await git.run(['update-index', ...options, '-z', '--stdin'], { input: nulTerminated(paths) });
    };
    await update('deleted', ['--force-remove']);
    await update('written', ['--add', '--remove', '--replace']);
    return git.line(['write-tree']);
  });
}

/** Whether git would store these few files byte for byte, and has no reason to refuse their names. */
function arePlain(layer: Layer, edits: Edit[]): boolean {
  const folder = new WorkFolder(layer.root);
  const isPlain = ({ path, kind }: Edit): boolean => {
    const stats = kind === 'written' ? folder.stat(path) : undefined;
    const isSmallFile = stats?.isFile() === true && stats.size <= SMALL_BYTES;
    return /^[\w./ +@-]+$/.test(path) && !/(^|\/)\.git/i.test(path) && (kind === 'deleted' || isSmallFile);
  };
  return edits.length <= MAX_PLAIN_EDITS && layer.files.landmarks().length === 0 && edits.every(isPlain);
}

function plainEntriesOf({ root, repository }: Layer, edits: Edit[]): TreeEntry[] {
  const folder = new WorkFolder(root);
  return edits.map(({ path, kind }) => {
    const stats = kind === 'written' ? folder.stat(path) : undefined;
    if (!stats) return { path, mode: MODES.absent, id: '' };
    const id = repository.objects.write('blob', readFileSync(folder.pathOf(path)));
    return { path, mode: stats.mode & OWNER_RUNS ? MODES.program : MODES.file, id };
  });
}
