import { parsePatch, type StructuredPatch } from 'diff';

export interface DiffLine {
  readonly kind: 'hunk' | 'added' | 'removed' | 'kept';
  readonly before: number | null;
  readonly after: number | null;
  readonly text: string;
}

export interface DiffFile {
  readonly path: string;
  /** What its lines don't tell, such as a new mode. */
  readonly notes: string[];
  readonly lines: DiffLine[];
}

const MODES: Record<string, string> = { 100755: 'executable', 120000: 'symbolic link', 160000: 'submodule' };

export function filesOf(patch: string): DiffFile[] {
  return patch.trim() ? parsePatch(patch).map(fileOf) : [];
}

function fileOf(file: StructuredPatch): DiffFile {
  const { isCreate, isDelete, isBinary, newMode, oldMode } = file;
  const mode = newMode && (MODES[newMode] ?? (oldMode && `mode ${oldMode} → ${newMode}`));
  return {
    path: ((isDelete ? file.oldFileName : file.newFileName) ?? '').replace(/^[ab]\//, ''),
    notes: [isCreate && 'new', isDelete && 'deleted', isBinary && 'binary', mode].flatMap((note) => note || []),
    lines: file.hunks.flatMap(({ oldStart, newStart, lines }, index) => {
      let [before, after] = [oldStart, newStart];
      const numbered = lines.map((line): DiffLine => {
        const text = line.slice(1).replace(/\r$/, '');
        if (line.startsWith('+')) return { kind: 'added', before: null, after: after++, text };
        if (line.startsWith('-')) return { kind: 'removed', before: before++, after: null, text };
        if (line.startsWith('\\')) return { kind: 'hunk', before: null, after: null, text: text.trim() };
        return { kind: 'kept', before: before++, after: after++, text };
      });
      const gap: DiffLine = { kind: 'hunk', before: null, after: null, text: '⋯' };
      return index > 0 || newStart > 1 ? [gap, ...numbered] : numbered;
    }),
  };
}
