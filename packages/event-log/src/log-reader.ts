import { existsSync } from 'node:fs';
import path from 'node:path';
import { ArtifactStore } from '@crewbus/artifacts';
import type { EventType, RunEvent } from '@crewbus/protocol';
import Database from 'better-sqlite3';
import { type LogRow, parseEvent, verifyLink } from './chain.ts';
import { formatOf } from './schema.ts';

const PAGE_ROWS = 1000;

/** Reads the log in a state folder, whether or not a planner is writing it. */
export class LogReader {
  readonly artifacts: ArtifactStore;
  private readonly statements = new Map<string, Database.Statement>();

  protected constructor(
    protected readonly database: Database.Database,
    folder: string,
  ) {
    this.artifacts = new ArtifactStore(path.join(folder, 'artifacts'), { durable: true });
  }

  /** Null where there is no log yet. */
  static open(folder: string): LogReader | null {
    const file = path.join(folder, 'events.db');
    if (!existsSync(file)) return null;
    const database = openDatabase(file, true);
    if (formatOf(database) > 0) return new LogReader(database, folder);
    database.close();
    return null;
  }

  /** Oldest first. */
  runIds(): string[] {
    return this.sql("SELECT run_id FROM events WHERE type = 'run_requested' ORDER BY seq").pluck().all() as string[];
  }

  latestRunId(mode?: string): string | undefined {
    const query = this.sql(
      "SELECT run_id FROM events WHERE type = 'run_requested' AND (:mode IS NULL OR body ->> 'mode' = :mode) ORDER BY seq DESC LIMIT 1",
    );
    return query.pluck().get({ mode: mode ?? null }) as string | undefined;
  }

  /** Every run that has an event, including one whose first event is gone. */
  allRunIds(): string[] {
    return this.sql('SELECT run_id FROM events GROUP BY run_id ORDER BY min(seq)').pluck().all() as string[];
  }

  /** As they are stored, unchecked. Read in pages, so that a slow consumer holds no lock on the file. */
  *rows(runId: string, afterSeq = 0): Generator<LogRow> {
    const page = this.sql(`SELECT * FROM events WHERE run_id = ? AND seq > ? ORDER BY seq LIMIT ${PAGE_ROWS}`);
    for (let after = afterSeq, isFull = true; isFull; ) {
      const rows = page.all(runId, after) as LogRow[];
      yield* rows;
      isFull = rows.length === PAGE_ROWS;
      after = rows.at(-1)?.seq ?? after;
    }
  }

  /** Checks the chain as it reads, and throws a DamagedLogError at the first event that breaks it. */
  *events(runId: string, afterSeq = 0): Generator<RunEvent> {
    let previous = afterSeq === 0 ? '' : this.hashAt(afterSeq);
    for (const row of this.rows(runId, afterSeq)) {
      yield verifyLink(previous, row);
      previous = row.hash;
    }
  }

  /** Across all runs, oldest first. */
  eventsOfTypes(types: readonly EventType[]): RunEvent[] {
    const query = this.sql('SELECT * FROM events WHERE type IN (SELECT value FROM json_each(?)) ORDER BY seq');
    return (query.all(JSON.stringify(types)) as LogRow[]).map(parseEvent);
  }

  /** For each run, the type of its last event among these types. */
  lastOfTypes(types: readonly EventType[]): { run_id: string; type: EventType }[] {
    const query = this.sql(
      'SELECT run_id, type, max(seq) FROM events WHERE type IN (SELECT value FROM json_each(?)) GROUP BY run_id',
    );
    return query.all(JSON.stringify(types)) as { run_id: string; type: EventType }[];
  }

  hashAt(seq: number): string {
    const hash = this.sql('SELECT hash FROM events WHERE seq = ?').pluck().get(seq);
    if (typeof hash !== 'string') throw new Error(`the log has no event ${seq}`);
    return hash;
  }

  close(): void {
    this.database.close();
  }

  protected sql(text: string): Database.Statement {
    const statement = this.statements.get(text) ?? this.database.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }
}

export function openDatabase(file: string, readonly: boolean): Database.Database {
  try {
    const database = new Database(file, { readonly });
    // The first read is what finds a damaged file.
    database.pragma('schema_version');
    return database;
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
    throw new Error(`the log ${file} can't be read: ${error.message}`, { cause: error });
  }
}
