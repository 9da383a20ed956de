import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ArtifactStore } from '@crewbus/artifacts';
import { Bus } from '@crewbus/bus';
import type { UserRepository } from '@crewbus/git';
import { answerSchema, type Decision, type MessageOf, messageOf, type RunRequest } from '@crewbus/protocol';
import type { ServiceName } from '../supervisor/dialogue.ts';
import { LocalServices } from './local-services.ts';
import { whoAmI } from './who-am-i.ts';

export interface LinkRequest {
  readonly folder: string;
  /** Null for a command that needs the planner alone. */
  readonly repository: UserRepository | null;
  readonly needs: readonly ServiceName[];
  readonly say: (line: string) => void;
}

/** `seq` is the last event that the request caused. */
export interface Accepted {
  readonly run_id: string;
  readonly seq: number;
}

/** The planner said no, and says why. */
export class Refused extends Error {}

const ANSWER_WITHIN_MS = 5000;
const GIVE_UP_AFTER_MS = 120_000;
const ASK_AGAIN_MS = 100;

/** A command's way to the planner. Like every other client, it goes through the bus. */
export class PlannerLink {
  private constructor(
    readonly folder: string,
    readonly services: LocalServices,
    readonly bus: Bus,
    /** Where to put the artifacts that a decision names. */
    readonly outbox: ArtifactStore,
    private readonly sender: string,
  ) {}

  static async use<Result>(request: LinkRequest, job: (link: PlannerLink) => Promise<Result>): Promise<Result> {
    const { folder, repository, needs, say } = request;
    const wish = { needs, repo: repository?.root ?? null, env: process.env };
    const [services, sender] = await Promise.all([LocalServices.join(folder, wish, say), whoAmI(repository)]);
    const outbox = new ArtifactStore(path.join(tmpdir(), `crewbus-outbox-${randomUUID()}`));
    let bus: Bus | undefined;
    try {
      bus = await Bus.connect(services.address, outbox, { warn: () => {} }, services.ended);
      return await job(new PlannerLink(folder, services, bus, outbox, sender));
    } finally {
      await bus?.close();
      await Promise.all([services.leave(), rm(outbox.folder, { recursive: true, force: true })]);
    }
  }

  /** The same `id` again gives the same run. */
  submit(id: string, payload: RunRequest): Promise<Accepted> {
    return this.ask({ v: 1, id, type: 'run_request', context: { sender: this.sender }, payload });
  }

  decide(runId: string, payload: Decision): Promise<Accepted> {
    return this.ask({
      v: 1,
      id: randomUUID(),
      type: 'decision',
      context: { sender: this.sender, run_id: runId },
      payload,
    });
  }

  /** The planner may be restarting. It drops a message that it has logged already, so asking again is safe. */
  private async ask(message: MessageOf<'run_request' | 'decision'>): Promise<Accepted> {
    const deadlineMs = performance.now() + GIVE_UP_AFTER_MS;
    for (; ; await sleep(ASK_AGAIN_MS)) {
      this.services.ended.throwIfAborted();
      try {
        if (message.type === 'decision') await this.bus.artifacts.upload(message.payload);
        const answer = answerSchema.parse(JSON.parse(await this.bus.request(message, ANSWER_WITHIN_MS)));
        if ('error' in answer) throw new Refused(answer.error);
        return answer;
      } catch (error) {
        if (error instanceof Refused) throw error;
        if (/max_payload/.test(messageOf(error)))
          throw new Refused('the plan and the team are too big for the bus (16 MB)');
        if (performance.now() > deadlineMs) throw new Error(`the planner doesn't answer: ${messageOf(error)}`);
      }
    }
  }
}
