import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ArtifactStore } from '@crewbus/artifacts';
import type { Bus, Logger } from '@crewbus/bus';
import { packSupply, type UserRepository } from '@crewbus/git';
import { messageOf, type Supply, type SupplyRequest } from '@crewbus/protocol';

/** A first pack can take minutes, so a runner is told to ask again, and learns soon when the merger is gone. */
const ANSWER_WITHIN_MS = 2000;
/** Long enough for a runner that was told to ask again. */
const ANSWER_KEPT_MS = 3000;
const MAX_AT_ONCE = 4;
const UNDER_WAY: Supply = { kind: 'under_way' };

/** Gives runners the commits that their jobs start from. Those that ask for the same share one pack. */
export class Supplier {
  private readonly answers = new Map<string, Promise<Supply>>();
  private packing = 0;

  constructor(
    private readonly folder: string,
    private readonly source: UserRepository,
    private readonly bus: Bus,
    private readonly logger: Logger,
  ) {
    rmSync(folder, { recursive: true, force: true });
  }

  answer(request: SupplyRequest): Promise<Supply> {
    const key = JSON.stringify(request);
    if (!this.answers.has(key) && this.packing < MAX_AT_ONCE) {
      const forget = (): void => void setTimeout(() => this.answers.delete(key), ANSWER_KEPT_MS);
      this.answers.set(key, this.packAndUpload(request).finally(forget));
    }
    return Promise.race([this.answers.get(key) ?? UNDER_WAY, sleep(ANSWER_WITHIN_MS, UNDER_WAY)]);
  }

  private async packAndUpload(request: SupplyRequest): Promise<Supply> {
    const store = new ArtifactStore(path.join(this.folder, randomUUID()));
    this.packing += 1;
    try {
      const supply = await packSupply(this.source, request, store);
      return await this.bus.artifacts.upload(supply, store).then(
        () => supply,
        (error: unknown) => {
          this.logger.warn(`a runner's commits will be sent again: ${messageOf(error)}`);
          return UNDER_WAY;
        },
      );
    } catch (error) {
      return { kind: 'refused', reason: `the merger can't pack the job's commits: ${messageOf(error)}` };
    } finally {
      this.packing -= 1;
      await rm(store.folder, { recursive: true, force: true });
    }
  }
}
