import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Command, Plan } from '../workers/protocol.js';

/** A program and its arguments. */
export type CommandLine = readonly [string, ...string[]];

/** The benchmark's end of one worker. */
export class WorkerProcess {
  readonly pid: number;
  /** Resolves to the time at which its jobs were scheduled. */
  readonly ready: Promise<number>;
  readonly ended: Promise<void>;
  /** The end of its log. */
  log: string = '';
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly events: EventEmitter = new EventEmitter();

  constructor([program, ...args]: CommandLine, plan: Plan) {
    this.child = spawn(program, [...args, JSON.stringify(plan)]);
    this.pid = this.child.pid!;
    const log = (text: unknown): void => void (this.log = `${this.log}${text}\n`.slice(-2000));
    this.ended = new Promise((resolve) => this.child.once('close', () => resolve()));
    this.child.on('error', log).stdin.on('error', log);
    this.child.stderr.on('data', log);
    createInterface({ input: this.child.stdout }).on('line', (line) => {
      if (!line.startsWith('{"event"') && !line.startsWith('{"value"')) return log(line);
      const { event, value } = JSON.parse(line) as { event: string; value: unknown };
      this.events.emit(event, value);
    });
    this.ready = this.next('ready');
  }

  async next<Value>(event: Command | 'ready' | 'held'): Promise<Value> {
    const said = await Promise.race([once(this.events, event), this.ended]);
    if (!said) throw new Error(`A worker ended before it said "${event}". Its last output:\n${this.log}`);
    return said[0] as Value;
  }

  ask<Value>(command: Command): Promise<Value> {
    this.child.stdin.write(`${command}\n`);
    return this.next(command);
  }

  kill(): Promise<void> {
    this.child.kill('SIGKILL');
    return this.ended;
  }
}
