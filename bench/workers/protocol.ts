// What the benchmarks and their worker processes tell each other, as JSON lines. Worker.java speaks it too.
import { createInterface } from 'node:readline';

export interface Workload {
  readonly jobs: number;
  readonly shards: number;
  /** Default: every second. `null`: the jobs run only when triggered. */
  readonly cron?: string | null;
  readonly failover?: boolean;
  /** Default: the system's own. */
  readonly sessionMilliseconds?: number;
  /** Ours: each job depends on the one before. */
  readonly chain?: boolean;
  /** Ours: turns on SQL history and metrics. */
  readonly historyUrl?: string;
  /** Java's setting of that name. */
  readonly monitorExecution?: boolean;
}

/** A worker's only argument. */
export interface Plan extends Workload {
  readonly server: string;
  readonly namespace: string;
  /** This process's number, and how many start together. */
  readonly index: number;
  readonly processes: number;
}

/**
 * `runs` and `stop` are answered with the runs since the last answer. After `hold`, a run says `held` and never ends.
 * `start` is for Java, which holds back the schedule of a large workload until every process has booted.
 */
export type Command = 'runs' | 'stop' | 'hold' | 'heap' | 'start';

/** Four numbers for each run: job, item, fire time and the time at which the handler began. */
export type PackedRuns = number[];

/** A cron for jobs that are scheduled but do not fire. */
export const YEARLY = '0 0 0 1 1 ?';

export const jobName = (index: number): string => `job-${index}`;
export const jobIndex = (name: string): number => Number(name.slice('job-'.length));

/** Epoch milliseconds, with a fraction. */
export const now = (): number => performance.timeOrigin + performance.now();

function send(event: string, value?: unknown): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(`${JSON.stringify({ event, value })}\n`, resolve));
}

/** The worker's end. */
export class Recorder {
  readonly plan: Plan = JSON.parse(process.argv[2]!) as Plan;
  private readonly runs: PackedRuns = [];
  private holding: boolean = false;

  /** The whole of every job's handler. */
  handle(job: number, item: number, fireTime: number): Promise<void> | undefined {
    this.runs.push(job, item, fireTime, now());
    return this.holding ? new Promise(() => void send('held', now())) : undefined;
  }

  /** Says that the jobs are scheduled, and obeys until it is stopped or its input ends. */
  async serve(close: () => Promise<unknown>): Promise<never> {
    await send('ready', now());
    for await (const command of createInterface({ input: process.stdin })) {
      if (command === 'hold') this.holding = true;
      if (command === 'heap') globalThis.gc!();
      if (command === 'stop') await close();
      if (command === 'runs' || command === 'stop') await send(command, this.runs.splice(0));
      else await send(command, process.memoryUsage().heapUsed);
      if (command === 'stop') break;
    }
    process.exit(0);
  }
}
