import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { ArtifactStore } from '@crewbus/artifacts';
import type { Artifact, Parcel } from '@crewbus/protocol';
import { ParcelError } from '../errors.ts';
import { type Git, objectId } from '../git.ts';

export type Range = Pick<Parcel, 'base' | 'commit'>;

/** A bundle is this header and a pack. Writing it here spares the ref and the second process of `git bundle`. */
function headerOf({ base, commit }: Range): string {
  const version = commit.length === 64 ? '# v3 git bundle\n@object-format=sha256' : '# v2 git bundle';
  return `${version}\n-${objectId(base)} base\n${objectId(commit)} refs/heads/parcel\n\n`;
}

export function packBundle(git: Git, range: Range, artifacts: ArtifactStore): Promise<Artifact> {
  async function* bytes(): AsyncIterable<Uint8Array> {
    yield Buffer.from(headerOf(range));
    const args = ['pack-objects', '--quiet', '--stdout', '--revs', '--thin', '--delta-base-offset'];
    yield* git.stream(args, { input: `${range.commit}\n^${range.base}\n` });
  }
  return artifacts.put(bytes());
}

/** Adds loose objects and no ref. Malformed objects are refused, and so are those that point at missing ones. */
export async function unpackBundle(git: Git, parcel: Parcel, artifacts: ArtifactStore): Promise<void> {
  await artifacts.verify(parcel.bundle);
  const file = artifacts.pathOf(parcel.bundle);
  const header = headerOf(parcel);
  if ((await text(createReadStream(file, { end: header.length - 1 }))) !== header) {
    throw new ParcelError(parcel.commit, `holds no bundle of ${parcel.base}..${parcel.commit}`);
  }
  await git.run(['unpack-objects', '-q', '--strict'], { input: createReadStream(file, { start: header.length }) });
}
