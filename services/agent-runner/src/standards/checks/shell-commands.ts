const TOKEN = /#[^\n]*|(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\{[^}]*\}|[^\s;&|()`"'])+|[\n;&|()`]/g;
const SEPARATOR = /^[\n;&|()`]$/;
/** Words that only lead up to the program. */
const PREAMBLE =
  /^(\w+=.*|-.*|\d+[smh]?|[!{]|if|then|else|elif|do|while|until|env|exec|time|timeout|nice|command|cross-env|npx|bunx|c8|nyc|xvfb-run)$/;
const LAUNCHER = /^((uv|poetry|pipenv|pdm|hatch) run|(bundle|pnpm|npm|yarn) exec)$/;

/** The simple commands of a shell script, each from its program on. Nothing is expanded. */
export function commandsIn(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of script.replaceAll('\\\n', ' ').match(TOKEN) ?? []) {
    if (SEPARATOR.test(token)) commands.push([]);
    else if (!token.startsWith('#')) commands.at(-1)?.push(token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  }
  return commands.map(fromProgram).filter((words) => words.length > 0);
}

function fromProgram(words: string[]): string[] {
  for (let at = 0; at < words.length; at++) {
    if (LAUNCHER.test(`${words[at]} ${words[at + 1]}`)) at++;
    else if (!PREAMBLE.test(words[at] ?? '')) return words.slice(at);
  }
  return [];
}

/** Takes the options that have a value out of the arguments. */
export function withoutOptions(args: string[], valued: RegExp): { operands: string[]; options: Map<string, string> } {
  const operands: string[] = [];
  const options = new Map<string, string>();
  for (let at = 0; at < args.length; at++) {
    const [name = '', value] = (args[at] ?? '').split(/=(.*)/s);
    if (!name.startsWith('-')) operands.push(args[at] ?? '');
    else options.set(name, value ?? (valued.test(name) ? (args[++at] ?? '') : ''));
  }
  return { operands, options };
}
