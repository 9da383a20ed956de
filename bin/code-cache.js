// Compiling a bundle is a third of a process's start, so the build does it once. Another Node ignores the result.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

const STAMP_LENGTH = 64;

/** Loaded on demand, since few starts need it. */
function setFlagsFromString(flags) {
  createRequire(import.meta.url)('node:v8').setFlagsFromString(flags);
}

function compile(source, filename, cachedData) {
  return new Script(`(function (require, module, exports, __filename, __dirname) {${source}\n})`, {
    filename,
    cachedData,
  });
}

/** V8 tells two sources apart by their length alone, so the bundle ends with a stamp that its cache begins with. */
export function withCodeCache({ path, text }) {
  const stamp = createHash('sha256').update(text).digest('hex');
  const source = `${text}// ${stamp}`;
  // Without this, a function is compiled only at its first call, and isn't in the cache.
  setFlagsFromString('--no-lazy');
  const script = compile(source, path);
  setFlagsFromString('--lazy');
  return [
    { path, contents: source },
    { path: `${path}.cache`, contents: Buffer.concat([Buffer.from(stamp), script.createCachedData()]) },
  ];
}

/** V8 refuses a cache that was made under other flags, so these are set once it has been read. */
export function runBundle(file, v8Flags) {
  const source = readFileSync(file, 'utf8');
  const cache = existsSync(`${file}.cache`) ? readFileSync(`${file}.cache`) : Buffer.alloc(0);
  const isCurrent = cache.toString('latin1', 0, STAMP_LENGTH) === source.slice(-STAMP_LENGTH);
  const module = { exports: {} };
  const program = compile(source, file, isCurrent ? cache.subarray(STAMP_LENGTH) : undefined).runInThisContext();
  for (const flag of v8Flags) setFlagsFromString(flag);
  program(createRequire(file), module, module.exports, file, dirname(file));
}
