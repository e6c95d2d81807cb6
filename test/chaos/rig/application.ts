import { type ChildProcess, fork } from 'node:child_process';
import { packageFile } from '../../../libs/elasticjob/src/support/package-file.js';
import { childrenOf } from '../../nest/processes.js';
import type { Commands } from '../fixtures/application.js';
import type { Setup } from '../fixtures/setup.js';
import type { Journal } from './journal.js';

export type Target = 'application' | 'keeper' | 'both';

type Command = {
  [Name in keyof Commands]: Commands[Name] extends (...args: never[]) => unknown ? Name : never;
}[keyof Commands];

/** A running copy of fixtures/application.ts, which leads a process group with its keeper in it. */
export class Application {
  readonly pid: number;
  /** Rejects if the process ends first. */
  readonly ready: Promise<void>;
  readonly exited: Promise<void>;
  running = true;
  private readonly child: ChildProcess;
  private readonly calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private lastCall = 0;
  private toldToEnd = false;

  constructor(
    setup: Setup,
    private readonly journal: Journal,
  ) {
    this.child = fork(packageFile('esm/test/chaos/fixtures/application.js'), [JSON.stringify(setup)], {
      detached: true,
      execArgv: [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.pid = this.child.pid!;
    let lastWords = '';
    this.child.stderr!.on('data', (chunk) => (lastWords = (lastWords + chunk).slice(-4_000)));
    this.child.on('message', ({ id, value, error }) => {
      if (error) this.calls.get(id)!.reject(Object.assign(new Error(), error));
      else this.calls.get(id)!.resolve(value);
      this.calls.delete(id);
    });
    this.ready = this.answer(0);
    this.exited = new Promise((resolve) => {
      this.child.on('close', (code, signal) => {
        this.running = false;
        journal.add('exit', { pid: this.pid, how: signal ?? code, expected: this.toldToEnd, lastWords });
        for (const { reject } of this.calls.values()) reject(new Error(`Process ${this.pid} ended. ${lastWords}`));
        resolve();
      });
    });
  }

  /** Calls its `ElasticJobService`. `trigger` resolves to an id, which `result` takes. */
  async call<Name extends Command>(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>> {
    if (!this.running) throw new Error(`Process ${this.pid} has ended`);
    this.child.send({ id: ++this.lastCall, command, args }, () => undefined);
    return this.answer(this.lastCall);
  }

  /** False when there was nothing to signal, as between two keepers. */
  signal(target: Target, signal: NodeJS.Signals): boolean {
    if (!this.running) return false;
    try {
      const pid = target === 'keeper' ? childrenOf(this.pid)[0] : target === 'both' ? -this.pid : this.pid;
      if (pid === undefined) return false;
      process.kill(pid, signal);
    } catch (error) {
      if (['ESRCH', 'ENOENT'].includes((error as NodeJS.ErrnoException).code!)) return false;
      throw error;
    }
    this.journal.add('signal', { pid: this.pid, target, signal });
    return true;
  }

  kill(target: Exclude<Target, 'keeper'> = 'application'): Promise<void> {
    this.toldToEnd = true;
    this.signal(target, 'SIGKILL');
    return this.exited;
  }

  /** As a deploy does. */
  stop(): Promise<void> {
    this.toldToEnd = true;
    this.signal('both', 'SIGTERM');
    return this.exited;
  }

  private answer<Value>(id: number): Promise<Value> {
    return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject }));
  }
}
