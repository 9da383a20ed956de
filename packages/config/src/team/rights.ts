import { closestName, quoted, type Rights, snakeCase } from '@crewbus/protocol';
import type { AgentForm } from '../forms/agent-form.ts';
import type { Place } from '../source/place.ts';

/** The first row with a word in the tool's name decides. Verbs come before nouns, so `read_tests` only reads. */
const WORDS: [keyof Rights, string[]][] = [
  ['write', ['write', 'edit', 'multiedit', 'patch', 'replace', 'create', 'delete', 'modify']],
  ['run', ['run', 'execute', 'exec', 'bash', 'shell', 'terminal']],
  ['read', ['read', 'grep', 'glob', 'list', 'ls', 'search', 'find', 'view', 'diff']],
  ['run', ['command', 'test', 'tests', 'check', 'lint', 'build']],
];

/** These work on something other than the repository, whatever their names say. */
const ELSEWHERE = /^(mcp_|todo|web|task)/;

export function rightsOf(agent: AgentForm, tools: Place): Rights {
  const granted = agent.tools?.map((tool) => rightOf(tool, tools));
  // `Bash(rm:*)` takes away one use of a tool, not the whole right.
  const denied = (agent.disallowed_tools ?? []).map((tool) => (tool.includes('(') ? undefined : rightNamed(tool)));
  const has = (right: keyof Rights): boolean => !granted || granted.includes(right) || granted.includes('all');
  const returnsPatch = 'patch' in Object(agent.output_schema?.properties ?? agent.output_schema);
  return {
    read: has('read') && !agent.disallowed_tools?.some((tool) => /^read(_file)?$/i.test(tool)),
    write: (has('write') || returnsPatch) && !agent.read_only && !denied.includes('write'),
    run: has('run') && !denied.includes('run'),
  };
}

function rightOf(tool: string, place: Place): keyof Rights | 'all' | undefined {
  if (tool === '*' || tool.toLowerCase() === 'all') return 'all';
  const right = rightNamed(tool);
  if (right) {
    if (tool.includes('(')) place.notice(`the tool ${quoted(tool)} gives the whole right to ${right}`);
    return right;
  }
  const known = WORDS.flatMap(([, words]) => words);
  const meant = wordsOf(tool).flatMap((word) => (word.length > 3 && closestName(word, known)) || []);
  if (meant.length > 0) place.fault(`unknown tool ${quoted(tool)}; did you mean "${meant[0]}"?`);
  else place.notice(`the tool ${quoted(tool)} gives none of the rights read, write and run, and is ignored`);
  return undefined;
}

function rightNamed(tool: string): keyof Rights | undefined {
  const words = wordsOf(tool);
  return WORDS.find(([, known]) => known.some((word) => words.includes(word)))?.[0];
}

function wordsOf(tool: string): string[] {
  const name = snakeCase(tool.replace(/\(.*/s, ''));
  return ELSEWHERE.test(name) ? [] : name.split(/[^a-z]+/);
}
