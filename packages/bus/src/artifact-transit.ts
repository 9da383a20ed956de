import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ArtifactStore, isDiskFull } from '@crewbus/artifacts';
import { type Artifact, artifactsIn, messageOf } from '@crewbus/protocol';
import type { ObjectStore } from '@nats-io/obj';
import type { MsgHdrs } from '@nats-io/transport-node';
import { Enclosures, enclose } from './enclosures.ts';
import type { Logger } from './service/logger.ts';

/** A download whose broker went away never ends by itself. */
const STALL_MS = 5000;
/** A cluster takes some seconds to elect a new leader. */
const PATIENCE_MS = 20_000;
const RETRY_MS = 250;

class MissingArtifactError extends Error {}

/** Carries artifacts between a service's own store and the broker's object store. */
export class ArtifactTransit {
  readonly enclosures = new Enclosures();
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(
    private readonly local: ArtifactStore,
    private readonly remote: () => Promise<ObjectStore>,
  ) {}

  /** Uploads those of a message's artifacts that don't fit into its headers, and returns the headers. */
  async dispatch(payload: unknown): Promise<MsgHdrs> {
    const { headers, others } = await enclose(payload, this.local);
    await this.upload(others);
    return headers;
  }

  async upload(value: unknown, local = this.local): Promise<void> {
    const artifacts = artifactsIn(value).filter(({ size }) => size > 0);
    await Promise.all(artifacts.map((artifact) => this.once(artifact.sha256, () => this.put(artifact, local))));
  }

  async download(value: unknown, local = this.local): Promise<void> {
    const artifacts = artifactsIn(value);
    const missing = artifacts.filter((artifact) => !local.has(artifact));
    await Promise.all(missing.map((artifact) => this.once(local.pathOf(artifact), () => this.get(artifact, local))));
    if (local === this.local) for (const { sha256 } of artifacts) this.enclosures.drop(sha256);
  }

  /** Waits out a short absence of the broker, but not for an artifact that it doesn't have. */
  async downloadPatiently(value: unknown, signal: AbortSignal): Promise<void> {
    for (const startMs = performance.now(); ; await sleep(RETRY_MS)) {
      try {
        return await this.download(value);
      } catch (error) {
        if (error instanceof MissingArtifactError || isDiskFull(error) || performance.now() - startMs > PATIENCE_MS)
          throw error;
        signal.throwIfAborted();
      }
    }
  }

  /** False if the broker can't give them now. The sender repeats its message, and uploads them again first. */
  async arrive(value: unknown, logger: Pick<Logger, 'warn'>, local = this.local): Promise<boolean> {
    try {
      await this.download(value, local);
      return true;
    } catch (error) {
      if (isDiskFull(error)) throw error;
      logger.warn(`a message is left for its sender to repeat: ${messageOf(error)}`);
      return false;
    }
  }

  // A second put of one name would purge the chunks of the first from under its readers.
  private once(key: string, transfer: () => Promise<void>): Promise<void> {
    const promise = this.underWay.get(key) ?? transfer().finally(() => this.underWay.delete(key));
    this.underWay.set(key, promise);
    return promise;
  }

  private async put(artifact: Artifact, local: ArtifactStore): Promise<void> {
    const remote = await this.remote();
    if (await remote.info(artifact.sha256)) return;
    await local.verify(artifact);
    const bytes = Readable.toWeb(createReadStream(local.pathOf(artifact))) as ReadableStream<Uint8Array>;
    await remote.put({ name: artifact.sha256 }, bytes);
  }

  private async get(artifact: Artifact, local: ArtifactStore): Promise<void> {
    const enclosed = this.enclosures.bytesOf(artifact);
    if (enclosed) return void (await local.putBytes(enclosed, artifact));
    const object = await (await this.remote()).get(artifact.sha256);
    if (!object) throw new MissingArtifactError(`the broker doesn't have the artifact ${artifact.sha256}`);
    // The same error comes out of the stream.
    object.error.catch(() => {});
    await local.put(untilStalled(object.data), artifact);
  }
}

async function* untilStalled(stream: ReadableStream<Uint8Array>): AsyncIterable<Uint8Array> {
  const reader = stream.getReader();
  let hasStalled = false;
  const stall = setTimeout(() => {
    hasStalled = true;
    reader.cancel().catch(() => {});
  }, STALL_MS);
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      yield chunk.value;
      stall.refresh();
    }
  } finally {
    clearTimeout(stall);
  }
  if (hasStalled) throw new Error('the download of an artifact stalled');
}
