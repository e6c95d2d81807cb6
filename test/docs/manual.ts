import { readdirSync, readFileSync } from 'node:fs';
import { Lexer, marked, type Token } from 'marked';

export interface Page {
  readonly path: string;
  readonly text: string;
  readonly tokens: Token[];
}

export interface Sample {
  readonly path: string;
  /** Of the sample's first line in its page. */
  readonly line: number;
  readonly code: string;
}

export function readPage(path: string): Page {
  const text = readFileSync(path, 'utf8');
  const tokens: Token[] = [];
  void marked.walkTokens(Lexer.lex(text), (token) => void tokens.push(token));
  return { path, text, tokens };
}

export const pages = ['.', 'docs'].flatMap((folder) =>
  readdirSync(folder)
    .filter((file) => file.endsWith('.md'))
    .map((file) => readPage(`${folder}/${file}`)),
);

export function samplesIn(...languages: string[]): Sample[] {
  return pages.flatMap(({ path, text, tokens }) =>
    tokens
      .filter((token) => token.type === 'code' && languages.includes(token.lang))
      .map((token) => ({
        path,
        line: text.slice(0, text.indexOf(token.raw)).split('\n').length + 1,
        code: token.text,
      })),
  );
}
