export function page(title: string, source: string, ...sections: string[]): string {
  const notice = `<!-- Made by "npm run generate" from ${source}. Change that, not this file. -->`;
  return `${[notice, `# ${title}`, ...sections].filter(Boolean).join('\n\n')}\n`;
}

export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? '' : [line(headings), `|${'---|'.repeat(headings.length)}`, ...rows.map(line)].join('\n');
}

export function code(text: string): string {
  return `\`${text}\``;
}

/** Text that was written for a terminal or an editor, where `*` and `<` are just characters. */
export function plain(text: string): string {
  return text.replace(/[*<[\\]/g, '\\$&');
}

export function linkTo(heading: string, label = heading): string {
  return `[${label}](#${heading.toLowerCase().replaceAll(' ', '-')})`;
}
