import type { ChildProcess } from 'node:child_process';
import type { Cancel, Clock } from '../../support/clock.js';
import { describeError } from '../../support/describe-error.js';
import { ElasticJobError } from '../../support/errors.js';
import type { RunControl } from '../job-handler.js';
import { describeExit, type ProcessGroups } from '../process/process-groups.js';
import type { ShardingContext } from '../sharding-context.js';
import type { ApplicationCommand } from './application-command.js';
import { type Failure, ISOLATED_BY, type ToChild, type ToParent } from './messages.js';

const YIELD_CHECK_MILLISECONDS = 100;
/** An entry file that never gets as far as the module must not hold the shard for ever. */
const BOOT_MILLISECONDS = 120_000;
/** How long the child's providers may take to close after the run. */
const CLOSE_MILLISECONDS = 10_000;

export interface IsolationSettings extends ApplicationCommand {
  readonly memoryLimitMegabytes?: number;
}

/** The application's side of one attempt in a child process. */
export class IsolatedRun {
  private child?: ChildProcess;
  private ready = false;
  private finished?: { failure?: Failure };
  private cancelTimer?: Cancel;

  constructor(
    private readonly clock: Clock,
    private readonly context: ShardingContext,
    private readonly control: RunControl,
  ) {}

  async run(processes: ProcessGroups, { nodeOptions, entry, memoryLimitMegabytes }: IsolationSettings): Promise<void> {
    const { signal } = this.context;
    const { child, exit } = processes.start({
      program: process.execPath,
      args: [
        ...nodeOptions,
        ...(memoryLimitMegabytes ? [`--max-old-space-size=${memoryLimitMegabytes}`] : []),
        ...entry,
      ],
      env: { [ISOLATED_BY]: String(process.pid) },
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      signal,
      control: this.control,
      askToStop: () => {
        if (!this.ready) child.kill('SIGKILL');
        else if (signal.reason) this.send({ type: 'abort', kind: signal.reason.kind, message: signal.reason.message });
      },
    });
    this.child = child.on('message', (message: ToParent) => this.on(message));
    this.killAfter(BOOT_MILLISECONDS);
    const ended = await exit.finally(() => this.cancelTimer?.());

    signal.throwIfAborted();
    if (!this.finished) {
      const stage = this.ready ? 'during the run' : 'while it was starting the application';
      const hint = ended.signal === 'SIGABRT' ? '; it has probably run out of memory' : '';
      const limit = hint && memoryLimitMegabytes ? ` (memoryLimitMegabytes is ${memoryLimitMegabytes})` : '';
      throw new Error(`The isolated process ${describeExit(ended)} ${stage}${hint}${limit}`);
    }
    if (this.finished.failure) throw Object.assign(new Error(), this.finished.failure);
  }

  private on(message: ToParent): void {
    switch (message.type) {
      case 'ready':
        this.ready = true;
        this.cancelTimer?.();
        this.sendRun();
        return this.watchForYield();
      case 'log':
        return this.context.log[message.level](message.text);
      case 'progress':
        return this.context.progress(message.done, message.total, message.message);
      case 'save':
        return void this.save(message.id, message.checkpoint);
      case 'finished':
        this.finished = message;
        this.killAfter(CLOSE_MILLISECONDS);
    }
  }

  private killAfter(milliseconds: number): void {
    this.cancelTimer?.();
    this.cancelTimer = this.clock.after(milliseconds, () => this.child?.kill('SIGKILL'));
  }

  private sendRun(): void {
    // Its functions are left out as it is sent.
    const { signal, ...values } = this.context;
    this.send({ type: 'run', values: { ...values, scheduledTime: values.scheduledTime.getTime() } });
  }

  private watchForYield(): void {
    // An abort has a message of its own, which must not be overtaken by a plain request to yield.
    if (this.context.signal.aborted) return;
    if (this.control.shouldYield()) return this.send({ type: 'yield' });
    this.cancelTimer = this.clock.after(YIELD_CHECK_MILLISECONDS, () => this.watchForYield());
  }

  private async save(id: number, checkpoint: unknown): Promise<void> {
    try {
      await this.context.saveCheckpoint(checkpoint);
      this.send({ type: 'saved', id });
    } catch (error) {
      const code = error instanceof ElasticJobError ? error.code : undefined;
      this.send({ type: 'saved', id, refusal: { code, message: describeError(error).message } });
    }
  }

  /** A failure means that the child has ended, which its exit reports. */
  private send(message: ToChild): void {
    this.child?.send(message, () => undefined);
  }
}
