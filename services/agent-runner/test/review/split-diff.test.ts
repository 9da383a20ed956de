import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitDiff } from '../../src/review/diff/split-diff.ts';

const MAX_BYTES = 2000;
const line = fc
  .tuple(fc.constantFrom('+', '-', ' '), fc.constantFrom('a', '文', '😀 b'), fc.oneof(fc.nat(30), fc.nat(1500)))
  .map(([prefix, unit, times]) => `${prefix}${unit.repeat(times)}\n`);
const file = (lines, at) => ({
  name: `file-${at}`,
  kind: 'text',
  text: `diff --git a/file-${at} b/file-${at}\n@@ -1,9 +1,9 @@\n${lines.join('')}`,
});

test('the parts are within the limit, and put together they are the diff', () => {
  const diffs = fc.array(fc.array(line, { maxLength: 12 }), { maxLength: 5 }).map((all) => all.map(file));
  const isWhole = (files) => {
    const parts = splitDiff(files, MAX_BYTES);
    for (const part of parts) expect(Buffer.byteLength(part)).toBeLessThanOrEqual(MAX_BYTES);
    const joined = parts
      .join('')
      .replace(/^\[file-\d, continued\]\n@@.*\n/gm, '')
      .replace(/\n\[the line goes on\]\n./g, '');
    expect(joined).toBe(files.map(({ text }) => text).join(''));
  };
  fc.assert(fc.property(diffs, isWhole), { seed: 5, numRuns: 100 });
});

test('a later piece of a file says at which line it goes on', () => {
  const lines = Array.from({ length: 400 }, (_, at) => `+line ${at + 1}\n`);
  const [, second] = splitDiff([file(lines, 0)], MAX_BYTES);
  expect(second).toMatch(/^\[file-0, continued\]\n@@ -1 \+(\d+) @@\n\+line \1\n/);
});
