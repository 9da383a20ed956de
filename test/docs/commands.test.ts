import { expect, test } from 'vitest';
import { crewbusProgram } from '../../packages/cli/src/program.ts';
import { commandsUnder, examplesOf, nameOf } from '../../scripts/generate/reference/commands.ts';
import { callsIn, faultOf } from './command-line.ts';
import { PAGES, tokensOf } from './manual.ts';

const faultsIn = (line, options?) =>
  callsIn(line).flatMap((args) => {
    const fault = faultOf(args, options);
    return fault ? `${line.trim()}: ${fault}` : [];
  });

test.each([
  ['crewbus stauts', /unknown command/],
  ['$ PORT=1 npx crewbus run "A goal" --sqash > out', /unknown option '--sqash'/],
  ['git pull && node bin/crewbus.js logs', /missing required argument/],
  ['id=$(crewbus metrics --by colour)', /Allowed choices/],
  ['crewbus audit verify one two | jq', /too many arguments/],
])('a wrong example is found: %s', (line, fault) => {
  expect(faultsIn(line)).toEqual([expect.stringMatching(fault)]);
});

const program = crewbusProgram();
test.each(commandsUnder(program).map((command) => [nameOf(command), command]))(
  'the help of "%s" has an example of it, and its examples parse',
  (name, command) => {
    const examples = examplesOf(command);
    expect(examples.flatMap(callsIn).map((args) => args.slice(0, name.split(' ').length).join(' '))).toContain(name);
    expect(examples.flatMap((line) => faultsIn(line))).toEqual([]);
  },
);

test('so does that of crewbus itself', () => {
  expect(
    examplesOf(program)
      .flatMap(callsIn)
      .map((args) => faultOf(args)),
  ).toEqual([null]);
});

test.each(PAGES)('the commands in %s parse', (page) => {
  const blocks = tokensOf(page, 'code').filter(({ lang }) => lang !== 'text');
  const lines = blocks.flatMap(({ lang, text }) =>
    text
      .replaceAll('\\\n', ' ')
      .split('\n')
      .filter((line) => line.includes('crewbus') && (lang !== 'console' || line.startsWith('$'))),
  );
  const exported = blocks.flatMap(({ text }) => text.match(/\bCREWBUS_\w+(?==)/g) ?? []);
  // In a sentence, a command may be named without its arguments, or with brackets around the optional ones.
  const mentions = tokensOf(page, 'codespan')
    .filter(({ text }) => text.startsWith('crewbus '))
    .map(({ text }) => text.replace(/ (\[[a-z]+\]|<[a-z]+>|…)|[[\]]/g, ''));
  expect([
    ...lines.flatMap((line) => faultsIn(line.replace(' …', ''), { exported, mayBePartial: line.includes(' …') })),
    ...mentions.flatMap((line) => faultsIn(line, { mayBePartial: true })),
  ]).toEqual([]);
});
