import { type ChildProcess, spawn } from 'node:child_process';
import type { Logger } from '../../support/logger.js';
import { packageFile } from '../../support/package-file.js';

/**
 * Has process groups killed when this process dies, by a helper that watches a pipe from it. The keeper does the
 * same before it closes the session; this covers the keeper dying too, and a registry that has none.
 */
export class Watchdog {
  private readonly guarded = new Set<number>();
  private helper?: { child: ChildProcess; closed: Promise<unknown> };

  constructor(private readonly logger: Logger) {}

  /** Call before starting a group, so that `guard` has only a line to write. */
  start(): void {
    if (this.helper) return;
    const child = spawn(process.execPath, [packageFile('esm/libs/elasticjob/src/execution/process/watchdog-main.js')], {
      stdio: ['pipe', 'ignore', 'inherit'],
      detached: true,
      env: { ...process.env, NODE_OPTIONS: '' },
    });
    child.unref();
    child.on('error', (error) => this.logger.error(`Could not start the watchdog process: ${error.message}`));
    // A failed write means that it has ended, which is handled below.
    child.stdin?.on('error', () => undefined);
    child.on('close', (_code, signal) => {
      if (this.helper?.child !== child) return;
      this.helper = undefined;
      // One that cannot start at all is tried again only with the next run.
      if (signal && this.guarded.size > 0) this.start();
    });
    this.helper = { child, closed: new Promise((resolve) => child.on('close', resolve)) };
    this.guarded.forEach((id) => this.tell(id));
  }

  /** Returns the undo. */
  guard(processGroupId: number): () => void {
    this.guarded.add(processGroupId);
    this.tell(processGroupId);
    return () => {
      this.guarded.delete(processGroupId);
      this.tell(-processGroupId);
    };
  }

  /** Ends the helper, which kills whatever is still guarded. */
  async close(): Promise<void> {
    const { helper } = this;
    this.helper = undefined;
    this.guarded.clear();
    helper?.child.ref();
    helper?.child.stdin?.end();
    await helper?.closed;
  }

  private tell(line: number): void {
    this.helper?.child.stdin?.write(`${line}\n`);
  }
}
