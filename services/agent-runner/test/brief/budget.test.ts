import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fit, tokensIn } from '../../src/brief/budget.ts';

test('a Chinese character weighs as much as four ASCII ones', () => {
  expect(['abcd'.repeat(10), '好'.repeat(10), 'abcd好'].map(tokensIn)).toEqual([10, 10, 2]);
});

test('what is too big is passed over, and leaves room for what comes after', () => {
  const file = (path, text) => ({ title: `File ${path}`, path, text });
  const fitted = fit([file('big', 'x'.repeat(9000)), file('small', 'tiny'), file('image', null)], 1000);
  expect(fitted).toEqual({
    quoted: '### File small\n\n```\ntiny\n```',
    byPath: ['File big', 'File image'],
    unlisted: 0,
  });
});

test('every material is quoted, named or counted, within the budget', () => {
  const material = fc.record({
    unit: fc.constantFrom('word ', '好', '`'),
    times: fc.nat(3000),
    mayBeCut: fc.boolean(),
  });
  const holds = (drawn, tokens) => {
    const materials = drawn.map(({ unit, times, mayBeCut }, at) => {
      return { title: `Note ${at}`, path: `/scratch/inputs/${at}`, text: unit.repeat(times), mayBeCut };
    });
    const { quoted, byPath, unlisted } = fit(materials, tokens);
    expect(tokensIn(quoted + byPath.join('\n- '))).toBeLessThanOrEqual(tokens);
    expect((quoted.match(/^### /gm)?.length ?? 0) + byPath.length + unlisted).toBe(materials.length);
  };
  const materials = fc.array(material, { maxLength: 80, size: 'max' });
  fc.assert(fc.property(materials, fc.nat(8000), holds), { seed: 1, numRuns: 60 });
});
