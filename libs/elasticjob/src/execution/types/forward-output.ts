import type { Readable } from 'node:stream';
import { LIMITS } from '../../support/limits.js';

/** Hands on whole lines, in flat memory: of a flood, or an endless line, only what a log would keep. */
export function forwardOutput(output: Readable, write: (text: string) => void): void {
  let unfinished = '';
  output.setEncoding('utf8');
  output.on('data', (chunk: string) => {
    const text = (unfinished + chunk).slice(-LIMITS.logCharacters);
    const end = text.lastIndexOf('\n');
    if (end >= 0) write(text.slice(0, end).trimEnd());
    unfinished = text.slice(end + 1);
  });
  output.on('close', () => {
    if (unfinished) write(unfinished);
  });
}
