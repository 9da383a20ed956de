import path from 'node:path';
import type { LogReader } from '@crewbus/event-log';
import { type Finding, kept } from './finding.ts';
import type { OwnFiles } from './own-files.ts';

const PARTIAL_FILE = /^[0-9a-f-]{36}\.partial$/;
const LOG_FILE = /^(supervisor|nats|planner|runner|merger)\.log(\.1)?$/;

export interface StateFolder {
  readonly files: OwnFiles;
  readonly log: LogReader;
  /** Takes a service's lock until gc ends. False if a live service has it, or if no service ever made it. */
  readonly lock: (name: string) => boolean;
  readonly cutoffMs: number;
}

/** The log, its artifacts, `runs/` and the signing key are not among what it looks at. */
export function stateGarbage(state: StateFolder): Finding[] {
  const { files, lock, cutoffMs } = state;
  const oldLogs = files.list('logs', 'file', LOG_FILE).filter((name) => (files.stat(name)?.mtimeMs ?? 0) <= cutoffMs);
  const partials = files.list('artifacts', 'file', PARTIAL_FILE);
  return [
    ...serviceGarbage(state, 'runner'),
    ...serviceGarbage(state, 'merger'),
    ...files.garbage('nats', "the broker's data", files.stat('nats/server.conf')?.isFile() ? ['nats'] : []),
    ...files.garbage('logs', "the services' own logs", oldLogs),
    ...files.garbage(
      'artifacts/*.partial',
      'half-written files',
      partials.length > 0 && lock('events.lock') ? partials : [],
    ),
    ...files
      .list('runner/uncollected', 'folder', /./)
      .map((name) => kept(name, 'it holds work that is in no commit; remove it yourself once you have what you need')),
  ];
}

function serviceGarbage({ files, log, lock }: StateFolder, service: 'runner' | 'merger'): Finding[] {
  if (!files.stat(`${service}/lock`)?.isFile()) return [];
  if (!lock(`${service}/lock`)) return [kept(service, `a live ${service} is using it`)];
  const jobs = files.list(`${service}/jobs`, 'folder', /^[\w-]+$/);
  const reported = jobs.length > 0 ? reportedLeases(log) : new Set();
  if (jobs.some((job) => !reported.has(path.parse(job).name))) {
    return [
      kept(service, 'it may hold work that is not in the log yet; the next "crewbus resume" or "run" hands that in'),
    ];
  }
  const cache = `${service}/artifacts`;
  const conversations = `${service}/conversations`;
  const cached = files
    .list(cache, 'folder', /^[0-9a-f]{2}$/)
    .flatMap((shard) => files.list(shard, 'file', /^[0-9a-f]{64}$/));
  return [
    ...files.garbage(`${service}/slots`, 'worktrees', files.list(`${service}/slots`, 'folder', /^\d+$/)),
    ...files.garbage(cache, 'cached artifacts', [...cached, ...files.list(cache, 'file', PARTIAL_FILE)]),
    ...files.garbage(
      conversations,
      "sandboxed CLIs' conversations",
      files.list(conversations, 'folder', /^[0-9a-f]{16}$/),
    ),
    ...files.garbage(`${service}/jobs`, 'jobs that are in the log', jobs),
  ];
}

function reportedLeases(log: LogReader): Set<string> {
  const reports = log.eventsOfTypes(['attempt_finished', 'work_salvaged', 'review_finished', 'orchestrator_finished']);
  return new Set(reports.flatMap((event) => ('lease' in event ? [event.lease] : [])));
}
