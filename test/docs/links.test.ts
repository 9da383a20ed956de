import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PAGES, tokensOf } from './manual.ts';

/** As GitHub makes them. */
function anchorsOf(page) {
  return tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function resolves(page, href) {
  const [file, anchor] = decodeURI(href).split('#');
  const target = file ? path.join(path.dirname(page), file) : page;
  return existsSync(target) && (!anchor || !target.endsWith('.md') || anchorsOf(target).includes(anchor));
}

test.each(PAGES)('the relative links in %s resolve', (page) => {
  const inHtml = tokensOf(page, 'html').flatMap(({ text }) => [...text.matchAll(/\b(?:src|srcset|href)="([^"]+)"/g)]);
  const hrefs = [...tokensOf(page, 'link', 'image').map(({ href }) => href), ...inHtml.map(([, href]) => href)];
  expect(hrefs.filter((href) => !/^[a-z]+:/.test(href) && !resolves(page, href))).toEqual([]);
});

test('a missing file and a missing heading are found', () => {
  const hrefs = ['files.md#the-plan', 'flies.md', 'files.md#the-plans'];
  expect(hrefs.map((href) => resolves('docs/teams.md', href))).toEqual([true, false, false]);
});
