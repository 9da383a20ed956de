export const MAX_ALTERNATIVES = 256;

/** Braces without a comma are part of a name, as in `{{project}}`. */
const INNERMOST_CHOICE = /\{([^{}]*,[^{}]*)\}/;

/** `*.{js,ts}` gives `*.js` and `*.ts`. Null when there are too many. */
export function expandBraces(glob: string): string[] | null {
  const done = new Set<string>();
  const open = [glob];
  for (let text = open.pop(); text !== undefined; text = open.pop()) {
    const choice = INNERMOST_CHOICE.exec(text);
    if (!choice) {
      done.add(text);
      continue;
    }
    const before = text.slice(0, choice.index);
    const after = text.slice(choice.index + choice[0].length);
    for (const option of choice[0].slice(1, -1).split(',')) {
      const alternative = before + option.trim() + after;
      if (!open.includes(alternative)) open.push(alternative);
    }
    if (done.size + open.length > MAX_ALTERNATIVES) return null;
  }
  return [...done];
}
