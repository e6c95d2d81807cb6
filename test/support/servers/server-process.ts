import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const START_TIMEOUT_MILLISECONDS = 120_000;

/** The shell becomes the server, and leaves a watcher that signals it when the pipe from this process closes. */
const TETHER =
  'signal=$1; shift; exec 3<&0; (read -r _ <&3; kill -s "$signal" 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

export interface ProcessOptions {
  readonly cwd: string;
  readonly uid?: number;
  readonly gid?: number;
  /** Ends the server at once. */
  readonly signal?: 'KILL' | 'QUIT';
}

/** A server that ends when this process does, even by SIGKILL. */
export class ServerProcess {
  readonly pid: number;
  private readonly child: ChildProcess;
  private readonly exited: Promise<void>;
  private running: boolean = true;
  private log: string = '';

  constructor(
    private readonly command: string,
    args: string[],
    { signal = 'KILL', ...options }: ProcessOptions,
  ) {
    this.child = spawn('sh', ['-c', TETHER, 'sh', signal, command, ...args], { ...options, detached: true });
    this.pid = this.child.pid!;
    for (const stream of [this.child.stdout!, this.child.stderr!]) {
      stream.on('data', (chunk: Buffer) => (this.log = (this.log + chunk.toString()).slice(-8_000)));
    }
    this.exited = new Promise((resolve) => {
      const ended = (): void => {
        this.running = false;
        resolve();
      };
      this.child.once('close', ended).once('error', ended);
    });
  }

  async waitUntil(ready: (log: string) => boolean | Promise<boolean>): Promise<void> {
    const deadline = performance.now() + START_TIMEOUT_MILLISECONDS;
    while (!(await ready(this.log))) {
      if (!this.running || performance.now() > deadline) {
        await this.kill();
        throw new Error(`${basename(this.command)} did not start. Its last output:\n${this.log}`);
      }
      await sleep(25);
    }
  }

  async kill(): Promise<void> {
    this.child.stdin!.destroy();
    await this.exited;
  }
}

export interface ScratchFolder {
  readonly path: string;
  remove(): Promise<void>;
}

/** Also removed shortly after this process ends. */
export function scratchFolder(name: string): ScratchFolder {
  const path = mkdtempSync(join(tmpdir(), `elasticjob-${name}-`));
  const janitor = spawn('sh', ['-c', 'read -r _; sleep 1; rm -rf "$1"', 'sh', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  janitor.unref();
  (janitor.stdin as Socket).unref();
  return {
    path,
    async remove(): Promise<void> {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
      janitor.kill('SIGKILL');
    },
  };
}
