import type { Database } from 'better-sqlite3';

/** Kept in SQLite's user_version. docs/formats.md describes the format. */
export const FORMAT_VERSION = 1;

const appendOnly = (table: string, key: string): string => `
  CREATE TRIGGER ${table}_no_update BEFORE UPDATE ON ${table}
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
  CREATE TRIGGER ${table}_no_delete BEFORE DELETE ON ${table}
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
  -- INSERT OR REPLACE deletes a row without firing the trigger above.
  CREATE TRIGGER ${table}_no_replace BEFORE INSERT ON ${table}
    WHEN EXISTS (SELECT 1 FROM ${table} WHERE ${key} = NEW.${key})
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;`;

const SCHEMA = `
  CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL,
    type TEXT NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL
  );
  CREATE INDEX events_by_run ON events (run_id, seq);
  CREATE INDEX events_by_type ON events (type, run_id, seq);
  CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    run_id TEXT NOT NULL,
    type TEXT NOT NULL,
    body TEXT NOT NULL
  );
  ${appendOnly('events', 'seq')}
  ${appendOnly('messages', 'id')}
  PRAGMA user_version = ${FORMAT_VERSION};`;

/** Zero for a file that has no tables yet. Throws for a format that this release doesn't know. */
export function formatOf(database: Database): number {
  const version = Number(database.pragma('user_version', { simple: true }));
  if (version > FORMAT_VERSION) {
    throw new Error(
      `${database.name} has format ${version}, and this Crewbus reads up to ${FORMAT_VERSION}; upgrade Crewbus`,
    );
  }
  return version;
}

export function createTables(database: Database): void {
  if (formatOf(database) === 0) database.transaction(() => database.exec(SCHEMA))();
}
