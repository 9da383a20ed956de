import fc from 'fast-check';
import { expect, test } from 'vitest';
import { trailingJson } from '../../src/run/trailing-json.ts';

test('finds any object at the end of any text, bare or fenced', () => {
  const noise = fc.string({ unit: fc.constantFrom('{', '}', '"', '\\', '`', '\n', 'a') });
  fc.assert(
    fc.property(noise, noise, fc.jsonValue(), fc.constantFrom('', '\r\n', '\n```\n'), (before, text, value, after) => {
      const json = JSON.stringify({ text, value }, null, before.length % 3);
      expect(trailingJson(before + json + after)).toEqual(JSON.parse(json));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each(['', '{"a":1}\nand then more', 'function f() {}', '{a: 1}', '"a":1}', 'step [1]'])(
  'finds none in %j',
  (text) => {
    expect(trailingJson(text)).toBeUndefined();
  },
);
