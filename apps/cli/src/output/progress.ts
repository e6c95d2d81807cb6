/** One line on standard error: rewritten on a terminal, and elsewhere printed when it changes. */
export class Progress {
  private last = '';

  show(message: string): void {
    if (message === this.last) return;
    this.clear();
    this.last = message;
    const { isTTY, columns } = process.stderr;
    // A line that wraps cannot be rewritten.
    process.stderr.write(isTTY ? message.slice(0, columns - 1) : `${message}\n`);
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
