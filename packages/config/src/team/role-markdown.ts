import { ConfigError } from '../config-error.ts';
import { parseSource, type Source } from '../source/parse-source.ts';
import { isMapping } from '../source/place.ts';

/** The front matter holds an agent's keys, and the body is its system prompt. */
export function parseRoleMarkdown(text: string, name: string): Source {
  const opening = /^\s*---[ \t]*\n/.exec(text)?.[0] ?? '';
  const closing = opening ? /^---[ \t]*$/m.exec(text.slice(opening.length)) : undefined;
  if (closing === null) throw new ConfigError([`${name}:1: the front matter never ends; close it with a line of ---`]);
  const frontEnd = opening.length + (closing?.index ?? 0);
  const { value, locate } = parseSource(withQuotedDescription(text.slice(0, frontEnd)), name);
  const body = text.slice(frontEnd + (closing?.[0].length ?? 0)).trim();
  if (!body || (value !== null && !isMapping(value))) return { value, locate };
  return { value: { ...value, system_prompt: [value?.system_prompt, body].filter(Boolean).join('\n\n') }, locate };
}

/** Claude Code writes and accepts one-line descriptions with `: ` in them, which YAML doesn't. */
function withQuotedDescription(frontMatter: string): string {
  return frontMatter.replace(
    /^description: +([^\s"'|>].*)$(?!\n[ \t]+\S)/m,
    (_line, description: string) => `description: ${JSON.stringify(description.trim())}`,
  );
}
