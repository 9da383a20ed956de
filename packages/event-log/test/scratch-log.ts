import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { LogReader, LogWriter } from '../src/index.ts';

export const event = (seq, run_id = 'one', reason = `reason ${seq}`) => ({
  seq,
  run_id,
  at: '2030-01-01T00:00:00.000Z',
  type: 'run_waiting',
  reason,
});
export const events = (count) => Array.from({ length: count }, (_, at) => event(at + 1));
export const message = (id) => ({ v: 1, id, type: 'roll_call', context: { sender: 'test' }, payload: {} });

export function scratchLog() {
  const folder = mkdtempSync(path.join(tmpdir(), 'crewbus-log-'));
  const file = path.join(folder, 'events.db');
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const closedLater = (opened) => {
    onTestFinished(() => void opened?.close());
    return opened;
  };
  return {
    folder,
    file,
    writer: () => closedLater(LogWriter.open(folder)),
    reader: () => closedLater(LogReader.open(folder)),
    /** As someone with the sqlite3 command would. */
    sql(script) {
      const database = new Database(file);
      try {
        database.exec(script);
      } finally {
        database.close();
      }
    },
  };
}

/** Written, and closed again. */
export function logOf(list) {
  const log = scratchLog();
  const writer = log.writer();
  writer.append('one', list, message('first'));
  writer.close();
  return log;
}
