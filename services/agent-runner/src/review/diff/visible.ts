/** Controls, line separators, and the characters that reorder text or carry it unseen. Not a tab, LF or CRLF. */
const UNSEEN = /\0+|\r(?!\n)|(?![\t\n\r])\p{Cc}|[\u200B\u2028-\u202E\u2060-\u2069\u{E0000}-\u{E007F}]/gu;

/** Spells out what would make a text read otherwise than it runs. */
export function visible(text: string): string {
  return text.replace(UNSEEN, (found) => {
    const code = (found.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return found.startsWith('\0\0') ? `<U+0000 × ${found.length}>` : `<U+${code}>`;
  });
}
