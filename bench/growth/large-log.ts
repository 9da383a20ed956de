import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { LogWriter } from '@crewbus/event-log';
import type { RunEvent } from '@crewbus/protocol';
import Database from 'better-sqlite3';
import { comparison, type Figure, medians } from '../figures.ts';
import { Project } from '../project.ts';
import { jobs, runWorkload } from '../workloads.ts';
import { simulateRun } from './simulated-run.ts';

const SCALE = { tasks: 100_000, runners: 8, reviewers: 2 };
const EVENTS_IN_TRANSACTION = 20_000;

export function largeLog(): Promise<Figure[]> {
  return Project.use(100, (large) =>
    Project.use(100, async (empty) => {
      assert.ok(fill(large.state) >= 1_000_000);
      for (const project of [large, empty]) await runWorkload(project, { jobs: jobs(4, () => 0), checkSeconds: 0 });
      const status = (project: Project) => async (): Promise<number> => (await project.crewbus('status')).seconds;
      const [inLarge, inEmpty] = await medians([status(large), status(empty)]);
      const replay = async (): Promise<number> => (await large.crewbus('replay', '--run', 'large', '--json')).seconds;
      const [replayed, read] = await medians([replay, async () => secondsToRead(large.state)]);
      return [
        {
          work: '`status` on a small run in a log of a million events, against an empty log',
          result: comparison(inLarge, inEmpty),
        },
        {
          work: '`replay` of a million events, against reading, parsing and hashing them',
          result: comparison(replayed, read),
        },
      ];
    }),
  );
}

/** Returns the number of events. */
function fill(state: string): number {
  mkdirSync(state, { recursive: true });
  const log = LogWriter.open(state);
  const held: RunEvent[] = [];
  simulateRun('large', SCALE, (events) => {
    if (held.push(...events) >= EVENTS_IN_TRANSACTION) log.append('large', held.splice(0));
  });
  log.append('large', held);
  const count = log.lastSeq();
  log.close();
  return count;
}

function secondsToRead(state: string): number {
  const startMs = performance.now();
  const database = new Database(path.join(state, 'events.db'), { readonly: true });
  const rows = database.prepare<[], [body: string, hash: string]>(
    "SELECT body, hash FROM events WHERE run_id = 'large' ORDER BY seq",
  );
  let previous = '';
  for (const [body, stored] of rows.raw().iterate()) {
    JSON.parse(body);
    previous = hash('sha256', `${previous}\n${body}`);
    assert.ok(previous === stored);
  }
  database.close();
  return (performance.now() - startMs) / 1000;
}
