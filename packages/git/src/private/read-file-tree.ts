import { FileTree, type Leaf } from './file-tree.ts';
import type { GitObject } from './object-reader.ts';
import { MODES } from './trees.ts';

const KIND = { mask: 0o170000, folder: 0o040000, file: 0o100000, link: 0o120000 };
const OWNER_RUNS = 0o100;

/** An id names the same tree in every repository. Each is known for as long as anything in this process uses it. */
const known = new Map<string, WeakRef<FileTree>>();
const forgotten = new FinalizationRegistry<string>((id) => known.get(id)?.deref() ?? known.delete(id));

export function knowFileTree(tree: FileTree): FileTree {
  const twin = known.get(tree.id)?.deref();
  if (twin) return twin;
  known.set(tree.id, new WeakRef(tree));
  forgotten.register(tree, tree.id);
  return tree;
}

/** Reads only the folders that aren't known yet, and each of those once. */
export function readFileTree(
  id: string,
  read: (id: string) => Promise<GitObject>,
  underWay = new Map<string, Promise<FileTree>>(),
): Promise<FileTree> {
  const tree = known.get(id)?.deref();
  if (tree) return Promise.resolve(tree);
  const reading =
    underWay.get(id) ??
    read(id).then(async ({ type, content }) => {
      if (type !== 'tree') throw new Error(`the git object ${id} is a ${type}, where a tree should be`);
      const { leaves, folderIds } = parseTree(content, id.length / 2);
      const folders = await Promise.all(
        folderIds.map(async ([name, folder]) => [name, await readFileTree(folder, read, underWay)] as const),
      );
      return knowFileTree(new FileTree(id, leaves, new Map(folders)));
    });
  underWay.set(id, reading);
  return reading;
}

/** Each entry is an octal mode, a space, the name, a NUL, and the id's bytes. */
function parseTree(content: Buffer, idBytes: number): { leaves: Map<string, Leaf>; folderIds: [string, string][] } {
  const leaves = new Map<string, Leaf>();
  const folderIds: [string, string][] = [];
  const [text, hex] = [content.toString('latin1'), content.toString('hex')];
  for (let at = 0; at < text.length; ) {
    const space = text.indexOf(' ', at);
    const nul = text.indexOf('\0', at);
    if (space < 0 || nul < space) throw new Error('a git tree is malformed');
    const mode = Number.parseInt(text.slice(at, space), 8);
    const name = text.slice(space + 1, nul);
    at = nul + 1 + idBytes;
    const id = hex.slice(2 * (nul + 1), 2 * at);
    if ((mode & KIND.mask) === KIND.folder) folderIds.push([name, id]);
    else leaves.set(name, { mode: canonical(mode), id });
  }
  return { leaves, folderIds };
}

/** Old repositories have modes such as 100664, which git reads as one of these four. */
function canonical(mode: number): string {
  if ((mode & KIND.mask) === KIND.file) return mode & OWNER_RUNS ? MODES.program : MODES.file;
  return (mode & KIND.mask) === KIND.link ? MODES.link : MODES.gitlink;
}
