import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { LIMITS } from '@crewbus/protocol';
import { ConfigError } from '../config-error.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file; check the path',
  EISDIR: 'is a folder; give the path of a file',
  EACCES: "can't be read; check its permissions",
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text; save it as UTF-8',
};

/** `name` is what messages call the file. */
export async function readText(file: string, name: string): Promise<string> {
  let cause = `is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB; check the path, or split the file`;
  try {
    // A stream, so that a pipe works and a huge file is never read whole.
    const bytes = await buffer(createReadStream(file, { end: LIMITS.fileBytes }));
    if (bytes.length <= LIMITS.fileBytes) {
      return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
    }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    cause = CAUSES[code] ?? `can't be read (${message}); check the path`;
  }
  throw new ConfigError([`${name}: ${cause}`]);
}
