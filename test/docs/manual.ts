import { readdirSync, readFileSync } from 'node:fs';
import { marked } from 'marked';

const pagesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);

export const PAGES = [...readdirSync('.').filter((name) => name.endsWith('.md')), ...pagesIn('docs')].sort();

const tokensByPage = new Map();

/** A page's Markdown tokens of these types, at any depth. */
export function tokensOf(page, ...types) {
  if (!tokensByPage.has(page)) {
    const tokens = [];
    void marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), (token) => void tokens.push(token));
    tokensByPage.set(page, tokens);
  }
  return tokensByPage.get(page).filter(({ type }) => types.includes(type));
}
