import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';

/** A compiled program, started from the top of the repository, and its output. It leads a process group. */
export class Program extends EventEmitter<{ line: [string]; end: [] }> {
  readonly lines: string[] = [];
  /** The exit code, or the signal that ended it. */
  readonly exit: Promise<number | string>;
  readonly child: ChildProcess;
  private ended: boolean = false;

  /** `file` is relative to dist/esm. */
  constructor(file: string, env: NodeJS.ProcessEnv = {}, args: string[] = []) {
    super();
    this.child = spawn(process.execPath, [packageFile(`esm/${file}`), ...args], {
      cwd: packageFile('..'),
      env: { ...process.env, NO_COLOR: '1', ...env },
      detached: true,
    });
    for (const input of [this.child.stdout!, this.child.stderr!]) {
      createInterface({ input }).on('line', (line) => {
        this.lines.push(line);
        this.emit('line', line);
      });
    }
    const kill = (): void => void this.signal('SIGKILL');
    process.once('exit', kill);
    this.exit = once(this.child, 'close').then(([code, signal]) => {
      process.off('exit', kill);
      this.ended = true;
      this.emit('end');
      return signal ?? code;
    });
  }

  /** The first match in its output, past or future. */
  async seen(pattern: RegExp): Promise<RegExpExecArray> {
    for (let index = 0; ; index++) {
      while (index === this.lines.length) {
        if (this.ended) throw new Error(`The program ended without ${pattern}:\n${this.lines.join('\n')}`);
        await new Promise<void>((resolve) => {
          const wake = (): void => {
            this.off('line', wake).off('end', wake);
            resolve();
          };
          this.on('line', wake).on('end', wake);
        });
      }
      const match = pattern.exec(this.lines[index]!);
      if (match) return match;
    }
  }

  /** Signals it and its children, as a terminal would, and resolves when it has ended. */
  signal(signal: NodeJS.Signals): Promise<number | string> {
    const { pid, exitCode, signalCode } = this.child;
    if (exitCode === null && signalCode === null) process.kill(-pid!, signal);
    return this.exit;
  }
}
