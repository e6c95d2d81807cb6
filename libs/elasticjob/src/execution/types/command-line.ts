const QUOTED = /"([^"]*)"|'([^']*)'/g;
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;

/** Splits on white space outside quotes. Nothing else is special, as no shell reads it. */
export function splitCommandLine(line: string): string[] {
  if (line.replace(WORD, '').trim() !== '') throw new Error('props "script.command.line" has an unclosed quote');
  return (line.match(WORD) ?? []).map((word) => word.replace(QUOTED, '$1$2'));
}
