import { type Difference, MODES, type PrivateRepository, readBlobs } from '@crewbus/git';

/** A side on which the file doesn't exist is empty. */
export interface ChangedText {
  readonly change: Difference;
  readonly before: string;
  readonly after: string;
}

const READ_BYTES = 4 * 1024 * 1024;

/** One git process, or none for no files. */
export async function changedTexts(repository: PrivateRepository, changes: Difference[]): Promise<ChangedText[]> {
  const entries = changes.flatMap(({ before, after }) => [before, after]);
  const blobs = await readBlobs(repository, entries, READ_BYTES);
  const textOf = (id: string): string => blobs.get(id)?.start.toString().replaceAll('\r\n', '\n') ?? '';
  return changes.map((change) => ({ change, before: textOf(change.before.id), after: textOf(change.after.id) }));
}

export function isAdded({ before }: Difference): boolean {
  return before.mode === MODES.absent;
}

export function isDeleted({ after }: Difference): boolean {
  return after.mode === MODES.absent;
}
