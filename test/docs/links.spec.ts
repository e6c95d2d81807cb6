import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import Slugger from 'github-slugger';
import { pages, readPage } from './manual.js';

function anchorsIn(path) {
  const slugger = new Slugger();
  const headings = readPage(path).tokens.filter(({ type }) => type === 'heading');
  return headings.map(({ text }) => slugger.slug(text));
}

function leadsSomewhere(from, link) {
  const [file, anchor] = decodeURI(link).split('#');
  const target = file ? join(dirname(from), file) : from;
  return existsSync(target) && (!anchor || anchorsIn(target).includes(anchor));
}

test('every relative link leads to a file, and every anchor to a heading', () => {
  const links = pages.flatMap(({ path, tokens }) =>
    tokens.filter(({ href }) => href && !/^[a-z]+:/.test(href)).map(({ href }) => ({ path, href })),
  );
  expect(links).not.toEqual([]);
  expect(links.filter(({ path, href }) => !leadsSomewhere(path, href))).toEqual([]);
});
