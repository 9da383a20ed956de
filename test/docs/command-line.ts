import { parse } from 'shell-quote';
import { crewbusProgram } from '../../packages/cli/src/program.ts';
import { commandsUnder } from '../../scripts/generate/reference/commands.ts';

const REDIRECTS = ['>', '>>', '<', '>&'];
/** What may stand before the program's name. */
const LEAD = /^(\w+=.*|\$|-|run:|npx|node|exec|sudo|time|if|!|then|do)$/s;
const PROGRAM = /^(crewbus|(.*\/)?bin\/crewbus\.js)$/;

/** The arguments of each call of crewbus in a line of shell. Nothing is run, and a variable stands for itself. */
export function callsIn(line) {
  const commands = [[]];
  const words = parse(line, (name) => `$${name}`);
  for (const [index, word] of words.entries()) {
    if (REDIRECTS.includes(word.op) || REDIRECTS.includes(words[index - 1]?.op)) continue;
    if (word.op === 'glob') commands.at(-1).push(word.pattern);
    else if (typeof word === 'string') commands.at(-1).push(word);
    else commands.push([]);
  }
  return commands.flatMap((command) => {
    const start = command.findIndex((word) => !LEAD.test(word));
    return PROGRAM.test(command[start] ?? '') ? [command.slice(start + 1)] : [];
  });
}

/** Parses with the real definitions, and does none of what they would do. Gives commander's error, or null. */
export function faultOf(args, { mayBePartial = false, exported = [] } = {}) {
  const program = crewbusProgram();
  for (const command of [program, ...commandsUnder(program)]) {
    command.exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length === 0) command.action(() => {});
    for (const argument of command.registeredArguments) argument.required &&= !mayBePartial;
    for (const option of command.options) {
      option.mandatory &&= !mayBePartial && !exported.includes(option.envVar);
      // The folders of an example aren't on this machine, and a word in capitals stands for any value.
      const read = option.parseArg;
      const isStandIn = (value) => option.flags.endsWith('<dir>') || /^(\$\w*|[A-Z_]+|…)$/.test(value);
      if (read) option.parseArg = (value, earlier) => (isStandIn(value) ? value : read(value, earlier));
    }
  }
  try {
    program.parse(args, { from: 'user' });
    return null;
  } catch (error) {
    const isCutShort = ['commander.help', 'commander.optionMissingArgument'].includes(error.code);
    return error.exitCode === 0 || (mayBePartial && isCutShort) ? null : error.message;
  }
}
