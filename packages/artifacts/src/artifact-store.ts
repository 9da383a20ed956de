import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Artifact } from '@crewbus/protocol';

type Bytes = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export class DamagedArtifactError extends Error {
  constructor(place: string, fault: string) {
    super(`the artifact ${place} ${fault}`);
  }
}

/** A folder of files that are named by their SHA-256. A file is there whole, or not at all. */
export class ArtifactStore {
  /** A durable store flushes each file to disk, so that an event never outlives the artifact it names. */
  constructor(
    readonly folder: string,
    private readonly options: { durable?: boolean } = {},
  ) {}

  pathOf({ sha256 }: Pick<Artifact, 'sha256'>): string {
    return path.join(this.folder, sha256.slice(0, 2), sha256);
  }

  has(artifact: Artifact): boolean {
    return existsSync(this.pathOf(artifact));
  }

  putText(text: string): Promise<Artifact> {
    return this.put([Buffer.from(text)]);
  }

  putFile(file: string): Promise<Artifact> {
    return this.put(chunksOf(file));
  }

  /** With `expected`, stores nothing unless the bytes are that artifact. */
  async put(bytes: Bytes, expected?: Artifact): Promise<Artifact> {
    await mkdir(this.folder, { recursive: true });
    const partial = path.join(this.folder, `${randomUUID()}.partial`);
    try {
      const meter = new Meter();
      await writeFile(partial, meter.measuring(bytes));
      const artifact = meter.artifact();
      if (expected && !isSame(artifact, expected)) {
        throw new DamagedArtifactError(expected.sha256, 'arrived with other content than its SHA-256 names');
      }
      await this.settle(partial, this.pathOf(artifact));
      return artifact;
    } finally {
      await rm(partial, { force: true });
    }
  }

  async text(artifact: Artifact): Promise<string> {
    await this.verify(artifact);
    return readFile(this.pathOf(artifact), 'utf8');
  }

  /** Throws a DamagedArtifactError unless the file is there and matches its name. */
  async verify(artifact: Artifact): Promise<void> {
    const file = this.pathOf(artifact);
    if (!this.has(artifact)) throw new DamagedArtifactError(file, 'is missing');
    const meter = new Meter();
    for await (const chunk of chunksOf(file)) meter.add(chunk);
    if (!isSame(meter.artifact(), artifact)) throw new DamagedArtifactError(file, 'does not match its SHA-256');
  }

  private async settle(partial: string, file: string): Promise<void> {
    await mkdir(path.dirname(file), { recursive: true });
    if (this.options.durable) await flush(partial);
    await rename(partial, file);
    if (this.options.durable) await flush(path.dirname(file));
  }
}

class Meter {
  private readonly hash = createHash('sha256');
  private size = 0;

  add(chunk: Uint8Array): void {
    this.hash.update(chunk);
    this.size += chunk.length;
  }

  async *measuring(bytes: Bytes): AsyncIterable<Uint8Array> {
    for await (const chunk of bytes) {
      this.add(chunk);
      yield chunk;
    }
  }

  artifact(): Artifact {
    return { sha256: this.hash.digest('hex'), size: this.size };
  }
}

// Opens the file only once it is read, so that a missing one is an error of the reader.
async function* chunksOf(file: string): AsyncIterable<Uint8Array> {
  yield* createReadStream(file);
}

function isSame(one: Artifact, other: Artifact): boolean {
  return one.sha256 === other.sha256 && one.size === other.size;
}

async function flush(file: string): Promise<void> {
  const handle = await open(file, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}
