// Several engines on one embedded store and one virtual clock. Times and durations here are in seconds.
import { expect, it } from '@jest/globals';
import { type JobOptions, resolveJob } from '../../libs/elasticjob/src/config/job-options.js';
import type { ShardingContext } from '../../libs/elasticjob/src/execution/sharding-context.js';
import type { ElasticJobEvent, ProblemKind } from '../../libs/elasticjob/src/listener/events.js';
import type { JobOperations } from '../../libs/elasticjob/src/operations/job-operations.js';
import { EmbeddedStore } from '../../libs/elasticjob/src/registry/embedded/embedded-store.js';
import type { JobCode, JobDefinition, Workload } from '../../libs/elasticjob/src/runtime/job-definition.js';
import type { ShardOutcome } from '../../libs/elasticjob/src/shard/outcome.js';
import { VirtualClock } from '../../libs/testing/src/virtual-clock.js';
import { Instance, type InstanceOptions, NAMESPACE } from './instance.js';

/** Second 0, a Tuesday. */
const START = Date.UTC(2030, 0, 1);
export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
export const EVERY_SECOND = '* * * * * ?';
export const EVERY_10_SECONDS = '0/10 * * * * ?';

export const dateAt = (second: number): Date => new Date(START + second * 1000);
export const secondOf = (time: Date | number | string): number => (new Date(time).getTime() - START) / 1000;

/** Both ends are included. */
export function range(first: number, last: number, step = 1): number[] {
  return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
}

/** Every shard of these firings, in the form of `Cluster.slots`. */
export function everySlot(times: number[], total: number): string[] {
  return times.flatMap((time) => range(0, total - 1).map((item) => `${time}:${item}/${total}`));
}

export function job(
  name: string,
  options: JobOptions = {},
  run: JobCode['run'] = () => undefined,
  code: Partial<JobCode> = {},
): JobDefinition {
  return { ...resolveJob(name, options), listeners: [], typeName: 'TestJob', run, ...code };
}

/** One call of a handler, as the handler saw it. */
export interface Run {
  readonly context: ShardingContext;
  readonly on: string;
  readonly time: number;
  readonly item: number;
  readonly start: number;
  end?: number;
}

export class Cluster {
  readonly clock = new VirtualClock(START);
  readonly store = new EmbeddedStore(this.clock);
  readonly events: ElasticJobEvent[] = [];
  readonly instances: Instance[] = [];
  private readonly calls: Run[] = [];
  private readonly sleepers = new Set<() => void>();
  private seed = 1;
  private closing = false;
  /** An instance that is never started. */
  readonly client = this.create('client', {});
  readonly operations: JobOperations = this.client.operations;

  get now(): number {
    return secondOf(this.clock.now());
  }

  /** Starts an instance. They are named a, b, c and so on. */
  async add(
    jobs: JobDefinition | JobDefinition[],
    { handlers = [], strategies = new Map(), ...options }: InstanceOptions & Partial<Omit<Workload, 'jobs'>> = {},
  ): Promise<Instance> {
    const instance = this.create((this.instances.length + 9).toString(36), options);
    const observed = <Code extends JobCode>(code: Code): Code => ({ ...code, run: this.observed(instance, code.run) });
    const workload = { jobs: [jobs].flat().map(observed), handlers: handlers.map(observed), strategies };
    await this.until(instance.engine.start(workload));
    return instance;
  }

  async addMany(count: number, ...each: Parameters<Cluster['add']>): Promise<[Instance, Instance, ...Instance[]]> {
    const added: Instance[] = [];
    while (added.length < count) added.push(await this.add(...each));
    return added as [Instance, Instance];
  }

  async stop(...instances: Instance[]): Promise<void> {
    await this.until(Promise.all(instances.map(({ engine }) => engine.stop())));
  }

  crash(...instances: Instance[]): Promise<void> {
    for (const { life } of instances) life.crash();
    return this.advance(0);
  }

  /** Replaces each instance in turn, the new one first. */
  async deploy(old: Instance[], ...each: Parameters<Cluster['add']>): Promise<Instance[]> {
    const added: Instance[] = [];
    for (const instance of old) {
      added.push(await this.add(...each));
      await this.advance(0.5);
      await this.stop(instance);
    }
    return added;
  }

  advance(seconds: number): Promise<void> {
    return this.clock.advance(Math.round(seconds * 1000));
  }

  to(second: number): Promise<void> {
    return this.advance(second - this.now);
  }

  /** Steps every clock, the server's too. Far cheaper than living through days in which nothing is due. */
  stepTo(second: number): void {
    this.clock.stepWallTime(Math.round((second - this.now) * 1000));
  }

  /** Lets time pass until the promise settles, and fails if that takes ten minutes. */
  async until<Value>(promise: Promise<Value>): Promise<Value> {
    let settled = false;
    const done = (): boolean => (settled = true);
    promise.then(done, done);
    await this.advance(0);
    for (let waited = 0; !settled; waited += 0.1) {
      if (waited > 10 * MINUTE) throw new Error('Still waiting after ten minutes');
      await this.advance(0.1);
    }
    return promise;
  }

  /** Triggers a job, and waits for its outcomes. */
  async fire(...trigger: Parameters<JobOperations['trigger']>): Promise<ShardOutcome[]> {
    return this.until((await this.operations.trigger(...trigger)).result());
  }

  /** For handlers. Returns early when the signal aborts, or the test is over. */
  sleep(seconds: number, signal?: AbortSignal): Promise<void> {
    if (this.closing || signal?.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        this.sleepers.delete(wake);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const cancel = this.clock.after(seconds * 1000, wake);
      this.sleepers.add(wake);
      signal?.addEventListener('abort', wake);
    });
  }

  /** A handler that takes this long, unless it is aborted. */
  takes(seconds: number | ((context: ShardingContext) => number)): JobCode['run'] {
    return (context) => this.sleep(typeof seconds === 'number' ? seconds : seconds(context), context.signal);
  }

  runs(jobName?: string, item?: number): Run[] {
    return this.calls.filter(
      (run) => run.context.jobName === (jobName ?? run.context.jobName) && run.item === (item ?? run.item),
    );
  }

  /** The scheduled time of each run, in the order of starting. */
  times(jobName?: string, item?: number): number[] {
    return this.runs(jobName, item).map(({ time }) => time);
  }

  /** Each run as `time:item/total`, sorted. */
  slots(jobName?: string): string[] {
    return this.runs(jobName)
      .sort((a, b) => a.time - b.time || a.item - b.item)
      .map(({ time, item, context }) => `${time}:${item}/${context.shardingTotalCount}`);
  }

  /** Who ran each shard of a firing, by item: `abca`. */
  placesAt(time: number, jobName?: string): string {
    const runs = this.runs(jobName).filter((run) => run.time === time);
    return runs
      .sort((a, b) => a.item - b.item)
      .map(({ on }) => on)
      .join('');
  }

  outcomes(jobName?: string, item?: number): ShardOutcome[] {
    return this.events
      .flatMap((event) => (event.type === 'run-finished' ? [event.outcome] : []))
      .filter(
        (each) => each.jobName === (jobName ?? each.jobName) && each.shardingItem === (item ?? each.shardingItem),
      );
  }

  /** Each outcome as `10 succeeded` or `20-40 missed`. */
  story(jobName?: string, item?: number): string[] {
    return this.outcomes(jobName, item).map(
      ({ scheduledTime, through, status }) =>
        `${secondOf(scheduledTime)}${through ? `-${secondOf(through)}` : ''} ${status}`,
    );
  }

  problems(kind: ProblemKind): string[] {
    return this.events.flatMap((event) => (event.type === 'problem' && event.kind === kind ? [event.message] : []));
  }

  /** The store's paths whose part below the namespace matches. */
  paths(pattern = /./): string[] {
    return Object.keys(this.store.dump()).filter((path) => pattern.test(path.slice(NAMESPACE.length + 1)));
  }

  async close(): Promise<void> {
    this.closing = true;
    for (const { life } of this.instances) life.releaseTimers();
    const stopped = this.stop(...this.instances);
    for (const wake of this.sleepers) wake();
    await stopped;
    await this.advance(0);
  }

  private create(name: string, options: InstanceOptions): Instance {
    const random = (): number => (this.seed = (this.seed * 48_271) % 2_147_483_647) / 2_147_483_647;
    const instance = new Instance(name, this.store, random, options);
    instance.events.events$.subscribe((event) => instance.life.crashed || this.events.push(event));
    this.instances.push(instance);
    return instance;
  }

  private observed({ name }: Instance, handler: JobCode['run']): JobCode['run'] {
    return async (context, control) => {
      const time = secondOf(context.scheduledTime);
      const run: Run = { context, on: name, time, item: context.shardingItem, start: this.now };
      this.calls.push(run);
      try {
        await handler(context, control);
      } finally {
        run.end = this.now;
      }
    };
  }
}

/** Runs `body` on a fresh cluster, which must then stop cleanly and leave nothing behind. */
export async function withCluster(body: (cluster: Cluster) => Promise<void>): Promise<void> {
  const cluster = new Cluster();
  try {
    await body(cluster);
  } finally {
    await cluster.close();
  }
  expect(cluster.problems('coordination-failed')).toEqual([]);
  expect({ timers: cluster.clock.pendingTimers, sessions: cluster.store.sessionCount }).toEqual({
    timers: 0,
    sessions: 0,
  });
}

export function scenario(outcome: string, body: (cluster: Cluster) => Promise<void>, timeout?: number): void {
  it(outcome, () => withCluster(body), timeout);
}
