import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, write } from 'node:fs';
import path from 'node:path';
import { superviseProcess } from '@crewbus/agents';
import { writeFileWhole } from '@crewbus/artifacts';
import { type BusAddress, localServerConfig, urlInServerLog } from '@crewbus/bus';
import type { Life } from './kept-process.ts';
import { openLogFile } from './log-file.ts';

/** Node's timers go no further. The server is then started again, as after any end. */
const LONGEST_LIFE_MS = 2 ** 31 - 1;
const LOG_KEPT_LENGTH = 8000;

/** A NATS server on loopback, with generated credentials. It keeps its address when it is started again. */
export class LocalBroker {
  private readonly login = { user: 'crewbus', pass: randomBytes(24).toString('hex') };
  private readonly data: string;
  private readonly output: number;
  private url = '';

  constructor(
    private readonly program: string,
    folder: string,
  ) {
    this.data = path.join(folder, 'nats');
    this.output = openLogFile(folder, 'nats');
  }

  get address(): BusAddress {
    return { url: this.url, ...this.login };
  }

  start(): Life {
    const config = this.freshFolder();
    const stop = new AbortController();
    let log = '';
    let onReady = (): void => {};
    const ready = new Promise<void>((resolve) => {
      onReady = resolve;
    });
    const ended = superviseProcess({
      argv: [this.program, '-js', '-sd', this.data, '-c', config],
      cwd: '/',
      env: {},
      timeoutMs: LONGEST_LIFE_MS,
      signal: stop.signal,
      onOutput: (_stream, text) => {
        write(this.output, text, () => {});
        log = (log + text).slice(-LOG_KEPT_LENGTH);
        this.url ||= urlInServerLog(log) ?? '';
        if (this.url) onReady();
      },
    }).then((end) => {
      const lastLine = log.trim().split('\n').at(-1) || end.kind;
      const cause = end.kind === 'not_started' ? end.cause : end.kind === 'signalled' ? end.signal : lastLine;
      return { cause, lasting: !this.url && end.kind !== 'signalled' };
    });
    return { ready, ended, stop: () => stop.abort() };
  }

  /** The log can make every message again, so each start is from nothing and can't trip over half-written data. */
  private freshFolder(): string {
    rmSync(this.data, { recursive: true, force: true });
    mkdirSync(this.data, { mode: 0o700 });
    const config = path.join(this.data, 'server.conf');
    writeFileWhole(
      config,
      localServerConfig({ ...this.login, port: this.url ? Number(new URL(this.url).port) : undefined }),
    );
    return config;
  }
}
