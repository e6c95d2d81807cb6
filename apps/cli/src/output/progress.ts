import { oneLine } from './print.js';

/** One line on standard error: rewritten on a terminal, and elsewhere printed when it changes. */
export class Progress {
  private last = '';

  show(message: string): void {
    if (message === this.last) return;
    this.clear();
    this.last = message;
    const { isTTY, columns } = process.stderr;
    // Half the width, since a character may be twice as wide, and a line that wraps cannot be rewritten.
    const fitted = /^[ -~]*$/.test(message) ? columns - 1 : Math.floor(columns / 2) - 1;
    process.stderr.write(isTTY ? oneLine(message).slice(0, fitted) : `${oneLine(message)}\n`);
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
