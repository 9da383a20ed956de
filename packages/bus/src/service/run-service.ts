import path from 'node:path';
import { parseArgs } from 'node:util';
import { isDiskFull } from '@crewbus/artifacts';
import { messageOf } from '@crewbus/protocol';
import type { BusAddress } from '../bus.ts';
import { serveHealth } from './health.ts';
import { createLogger, type Logger } from './logger.ts';

export interface ServiceContext {
  readonly address: BusAddress;
  /** The service's own folder. No two services share a file. */
  readonly folder: string;
  readonly repo: string;
  readonly supervisor: string | null;
  readonly logger: Logger;
  /** Once it has started, the service is ready for as long as this holds. */
  readonly readyWhile: (condition: () => boolean) => void;
  /** Tells the supervisor where the service's HTTP server is. */
  readonly listensAt: (url: string) => void;
}

type ServiceKind = 'planner' | 'runner' | 'merger';

/** What a service tells the supervisor that started it. A restart wouldn't cure a `lasting` failure. */
export type ServiceNotice =
  | { kind: 'ready' }
  | { kind: 'alive' }
  | { kind: 'listening'; url: string }
  | { kind: 'failed'; cause: string; lasting: boolean };

const ALIVE_EVERY_MS = 5000;

/** The frame around each service: its options, its log, and how it stops. `start` resolves to what stops it. */
export async function runService(
  name: ServiceKind,
  start: (context: ServiceContext) => Promise<() => Promise<void>>,
): Promise<void> {
  const logger = createLogger(name);
  const tell = (notice: ServiceNotice, then = (): void => {}): void => {
    if (process.connected) process.send?.(notice, then);
    else then();
  };
  let isReady = false;
  const fail = (error: unknown): void => {
    logger.fatal({ err: error }, messageOf(error));
    tell({ kind: 'failed', cause: messageOf(error), lasting: !isReady || isDiskFull(error) }, () => process.exit(1));
  };
  process.on('uncaughtException', fail);

  let stop = async (): Promise<void> => {};
  let isStopping = false;
  // "disconnect" is the supervisor's death, after which nobody would stop us.
  for (const ending of ['SIGTERM', 'SIGINT', 'disconnect']) {
    process.on(ending, () => {
      if (!isStopping) stop().then(() => process.exit(0), fail);
      isStopping = true;
    });
  }
  setInterval(() => tell({ kind: 'alive' }), ALIVE_EVERY_MS);

  try {
    let canWork = (): boolean => true;
    const { CREWBUS_HEALTH_HOST: host = '127.0.0.1', CREWBUS_HEALTH_PORT: port } = process.env;
    if (port) await serveHealth(host, Number(port), () => isReady && !isStopping && canWork());
    stop = await start({
      ...optionsOf(name),
      logger,
      readyWhile(condition): void {
        canWork = condition;
      },
      listensAt: (url) => tell({ kind: 'listening', url }),
    });
    isReady = true;
    logger.info('ready');
    tell({ kind: 'ready' });
  } catch (error) {
    fail(error);
  }
}

function optionsOf(name: ServiceKind): Omit<ServiceContext, 'logger' | 'readyWhile' | 'listensAt'> {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({ args: process.argv.slice(3), options: { state: text, repo: text, supervisor: text } });
  const { CREWBUS_NATS_URL: url, CREWBUS_NATS_USER: user, CREWBUS_NATS_PASS: pass } = process.env;
  if (!values.state) throw new Error(`the ${name} needs --state DIR; "crewbus up" starts all the services`);
  if (!url) throw new Error(`the ${name} needs CREWBUS_NATS_URL; "crewbus up" starts all the services`);
  // Nothing that the service starts may inherit them.
  for (const variable of ['CREWBUS_NATS_URL', 'CREWBUS_NATS_USER', 'CREWBUS_NATS_PASS']) delete process.env[variable];
  return {
    address: { kind: name, url, user, pass },
    folder: path.resolve(values.state, name === 'planner' ? '.' : name),
    repo: path.resolve(values.repo ?? '.'),
    supervisor: values.supervisor ?? null,
  };
}
