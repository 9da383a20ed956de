import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Logger } from '@crewbus/bus';
import { type Notice, onLines, type Request, SERVICE_NAMES, type ServiceName, sendLine } from './dialogue.ts';
import { KeptProcess, type Watcher } from './kept-process.ts';
import { LocalBroker } from './local-broker.ts';
import { startService } from './service-life.ts';

/** Runs the broker and the services of one state folder, for as long as any command needs them. */
export class Supervisor {
  private readonly id = randomBytes(8).toString('hex');
  private readonly clients = new Set<Socket>();
  private readonly services = new Map<ServiceName, { kept: KeptProcess; request: Request }>();
  private readonly broker: LocalBroker;
  private readonly keptBroker: KeptProcess;
  private isStopping = false;

  private readonly watcher: Watcher = {
    onRestart: (text) => this.tellAll({ kind: 'restarted', text }),
    onFailure: (cause) => {
      this.tellAll({ kind: 'failed', cause });
      void this.stop();
    },
  };

  constructor(
    private readonly folder: string,
    natsServer: string,
    private readonly logger: Logger,
  ) {
    this.broker = new LocalBroker(natsServer, folder);
    this.keptBroker = new KeptProcess('NATS server', () => this.broker.start(), this.watcher);
  }

  admit(socket: Socket): void {
    if (this.isStopping) {
      socket.destroy();
      return;
    }
    this.clients.add(socket);
    onLines<Request>(socket, (request) => void this.provide(request).then((notice) => sendLine(socket, notice)));
    // The last client's connection stays half open until this process ends, which tells it that everything has stopped.
    const onLeaving = (): void => {
      if (!this.clients.delete(socket)) return;
      if (this.clients.size > 0) socket.destroy();
      else void this.stop();
    };
    socket.on('end', onLeaving).on('close', onLeaving);
  }

  stopIfUnused(): void {
    if (this.clients.size === 0) void this.stop();
  }

  /** Runner and merger first, while the planner can still log what they hand in. */
  async stop(): Promise<void> {
    if (this.isStopping) return;
    this.isStopping = true;
    await Promise.all([this.services.get('runner')?.kept.stop(), this.services.get('merger')?.kept.stop()]);
    await this.services.get('planner')?.kept.stop();
    await this.keptBroker.stop();
    process.exit(0);
  }

  private async provide(request: Request): Promise<Notice> {
    await this.keptBroker.ready;
    const served = this.services.get('merger')?.request.repo;
    if (served && request.repo && served !== request.repo) {
      return {
        kind: 'failed',
        cause: `the services of ${this.folder} are working on ${served}; use another --state folder`,
      };
    }
    const needed = SERVICE_NAMES.filter((name) => request.needs.includes(name) && !this.isStopping);
    await Promise.all(needed.map((name) => this.service(name, request).ready));

    const runnerEnv = this.services.get('runner')?.request.env ?? request.env;
    const differing = Object.keys({ ...runnerEnv, ...request.env }).filter(
      (name) => runnerEnv[name] !== request.env[name],
    );
    return { kind: 'ready', address: this.broker.address, differing };
  }

  private service(name: ServiceName, request: Request): KeptProcess {
    const running = this.services.get(name);
    if (running) return running.kept;
    const flags = name === 'planner' ? ['--supervisor', this.id] : ['--repo', request.repo ?? '.'];
    const launch = { name, folder: this.folder, flags, address: this.broker.address, env: request.env };
    const kept = new KeptProcess(name, () => startService(launch), this.watcher);
    this.services.set(name, { kept, request });
    return kept;
  }

  private tellAll(notice: Notice): void {
    this.logger.warn(notice);
    for (const client of this.clients) sendLine(client, notice);
  }
}
