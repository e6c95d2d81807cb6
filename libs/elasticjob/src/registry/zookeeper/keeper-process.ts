import { type ChildProcess, spawn } from 'node:child_process';
import { packageFile } from '../../support/package-file.js';
import { Outbox } from './outbox.js';
import type { FromKeeper, ToKeeper } from './protocol.js';

const KEEPER_FILE = 'esm/libs/elasticjob/src/registry/zookeeper/keeper/main.js';
const SMALL_HEAP_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1'];

/** The application's handle on one keeper. */
export class KeeperProcess {
  readonly outbox: Outbox<ToKeeper>;
  /** Resolves to how it ended, after its last message. */
  readonly exited: Promise<string>;
  private readonly child: ChildProcess;

  constructor(onMessages: (messages: FromKeeper[]) => void) {
    // Not `fork`, and no NODE_* variable: debuggers, preloaded agents and cluster set-up are for the application.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_')));
    this.child = spawn(process.execPath, [...SMALL_HEAP_FLAGS, packageFile(KEEPER_FILE)], {
      env,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      // Windows would end it together with the application, before it has closed the session.
      detached: process.platform === 'win32',
      windowsHide: true,
    });
    let lastWords = '';
    this.child.stderr?.on('data', (chunk: Buffer) => (lastWords = (lastWords + chunk.toString()).slice(-1_000)));
    this.child.on('message', onMessages);
    this.exited = new Promise((resolve) => {
      this.child.on('error', (error) => resolve(error.message));
      this.child.on('close', (code, signal) => resolve(`${signal ?? `exit code ${code}`} ${lastWords}`.trim()));
    });
    this.outbox = new Outbox(
      // A send fails only when the keeper is gone, which `exited` reports.
      (batch) => this.child.connected && this.child.send(batch, () => undefined),
      (flush) => process.nextTick(flush),
    );
  }

  kill(): void {
    this.child.kill('SIGKILL');
  }
}
