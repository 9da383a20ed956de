/** A list is shown as bullets. */
export type Values = Record<string, string | number | boolean | readonly string[]>;

const CONDITION = /^\{\{(if|unless) (\w+)\}\}/;

/**
 * Fills each `{{name}}`. A line that starts with `{{if name}}` or `{{unless name}}` is kept only on that condition.
 * Values go in last and in one pass, so nothing in them is ever read as template.
 */
export function fill(template: string, values: Values): string {
  const lookUp = (name: string): Values[string] => {
    const value = values[name];
    if (value === undefined) throw new Error(`a prompt uses {{${name}}}, which has no value`);
    return value;
  };
  const kept = (line: string): string[] => {
    const [condition, word, name] = CONDITION.exec(line) ?? [];
    if (!condition || !name) return [line];
    const value = lookUp(name);
    const isSet = Array.isArray(value) ? value.length > 0 : Boolean(value);
    return isSet === (word === 'if') ? kept(line.slice(condition.length)) : [];
  };
  const text = template.split(/\r?\n/).flatMap(kept).join('\n');
  return text
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .replace(/\{\{(\w+)\}\}/g, (_, name: string) => shown(lookUp(name)));
}

/** Paths or commands, for the middle of a sentence. */
export function inline(items: readonly string[]): string {
  return [...new Set(items)].map((item) => `\`${item}\``).join(', ');
}

function shown(value: Values[string]): string {
  if (typeof value !== 'object') return String(value);
  return value.map((item) => `- ${item.trim().replaceAll('\n', '\n  ')}`).join('\n');
}
