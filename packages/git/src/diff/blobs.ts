import { objectId } from '../git.ts';
import type { PrivateRepository } from '../private/private-repository.ts';
import { MODES, type TreeEntry } from '../private/trees.ts';

export interface BlobStart {
  readonly size: number;
  readonly start: Buffer;
}

/** The first bytes of many files, by id, from one process. An entry that is absent or a submodule has none. */
export async function readBlobs(
  repository: PrivateRepository,
  entries: TreeEntry[],
  maxBytes: number,
): Promise<Map<string, BlobStart>> {
  const files = entries.filter(({ mode }) => mode !== MODES.absent && mode !== MODES.gitlink);
  const ids = [...new Set(files.map(({ id }) => objectId(id)))];
  const blobs = new Map<string, BlobStart>();
  if (ids.length === 0) return blobs;

  let header = '';
  let open: { id: string; size: number; start: Buffer; read: number } | null = null;
  for await (const chunk of repository.git().stream(['cat-file', '--batch'], { input: `${ids.join('\n')}\n` })) {
    for (let rest = Buffer.from(chunk); rest.length > 0; ) {
      if (open) {
        // A newline follows the content.
        const piece = rest.subarray(0, open.size + 1 - open.read);
        if (open.read < open.start.length) piece.copy(open.start, open.read);
        open.read += piece.length;
        rest = rest.subarray(piece.length);
        if (open.read <= open.size) continue;
        blobs.set(open.id, { size: open.size, start: open.start });
        open = null;
        continue;
      }
      const end = rest.indexOf('\n');
      header += rest.toString('latin1', 0, end === -1 ? rest.length : end);
      if (end === -1) break;
      const [id = '', type, size] = header.split(' ');
      if (type !== 'blob') throw new Error(`the repository lacks the file with the id ${id}`);
      open = { id, size: Number(size), start: Buffer.alloc(Math.min(Number(size), maxBytes)), read: 0 };
      header = '';
      rest = rest.subarray(end + 1);
    }
  }
  return blobs;
}
