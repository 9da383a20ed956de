import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Readers see the old file or the new one, never a part of it. Only its owner can read it. */
export function writeFileWhole(file: string, content: string): void {
  const partial = `${file}.${randomUUID()}.partial`;
  mkdirSync(path.dirname(file), { recursive: true });
  try {
    writeFileSync(partial, content, { mode: 0o600 });
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
}
