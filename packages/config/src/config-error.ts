export const MAX_LINES = 51;

/** Files that can't be used. The message has one `file:line: cause` line for each fault. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(faults: string[]) {
    const lines = [...new Set(faults)];
    const rest = lines.length > MAX_LINES ? ['There are more faults; fix these first.'] : [];
    super([...lines.slice(0, MAX_LINES), ...rest].join('\n'));
  }
}
