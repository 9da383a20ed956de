import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Readers see the old file or the new one, never a part of it. By default, only its owner can read it. */
export function writeFileWhole(file: string, content: string | Buffer, mode = 0o600): void {
  const partial = `${file}.${randomUUID()}.partial`;
  mkdirSync(path.dirname(file), { recursive: true });
  try {
    writeFileSync(partial, content, { mode });
    renameSync(partial, file);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}
