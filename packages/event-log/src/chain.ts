import { hash } from 'node:crypto';
import { eventSchema, type RunEvent } from '@crewbus/protocol';
import * as z from 'zod';
import { DamagedLogError } from './errors.ts';

export interface LogRow {
  readonly seq: number;
  readonly run_id: string;
  readonly type: string;
  /** The event's JSON, exactly as it was hashed. */
  readonly body: string;
  readonly hash: string;
}

/** A compiled schema is several times quicker, but compiling takes longer than reading a short log. */
const COMPILE_AFTER_EVENTS = 10_000;
let eventsParsed = 0;
let schema = eventSchema;

function schemaForNextEvent(): typeof eventSchema {
  eventsParsed += 1;
  if (eventsParsed === COMPILE_AFTER_EVENTS) schema = z.compile(eventSchema);
  return schema;
}

/** `previous` is the hash of the run's event before this one, and is empty for its first. */
export function hashOf(previous: string, body: string): string {
  return hash('sha256', `${previous}\n${body}`);
}

/** The row's event, if the row follows on from `previous`. */
export function verifyLink(previous: string, row: LogRow): RunEvent {
  if (hashOf(previous, row.body) !== row.hash) {
    throw new DamagedLogError(row.seq, 'does not match its hash: it was altered, or an event before it was removed');
  }
  return parseEvent(row);
}

export function parseEvent(row: LogRow): RunEvent {
  let json: unknown;
  try {
    json = JSON.parse(row.body);
  } catch {
    throw new DamagedLogError(row.seq, 'is not JSON');
  }
  const { data: event, error } = schemaForNextEvent().safeParse(json);
  if (!event) {
    const [issue] = error.issues;
    throw new DamagedLogError(row.seq, `is not a valid event (${issue?.path.join('.')}: ${issue?.message})`);
  }
  if (event.seq !== row.seq || event.run_id !== row.run_id || event.type !== row.type) {
    throw new DamagedLogError(row.seq, 'is filed under another seq, run or type than its own');
  }
  return event;
}
