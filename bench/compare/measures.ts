import pg from 'pg';
import { Cluster } from '../rig/cluster.js';
import { cpuMilliseconds, families, residentMegabytes, type ZooKeeperCounts } from '../rig/meters.js';
import { untilQuiet } from '../rig/quiet.js';
import { median, nextTick, percentile, sum, tally } from '../rig/runs.js';
import type { System } from '../rig/systems.js';
import type { Task } from '../rig/task.js';
import { now, type Workload, YEARLY } from '../workers/protocol.js';

/** The same for every system. Times are in seconds. */
export interface Method {
  readonly warmUp: number;
  readonly window: number;
  readonly repeats: number;
  readonly steps: number;
}

export interface Subject {
  readonly task: Task;
  readonly system: System;
  readonly method: Method;
  /** Absent for a system that does not use ZooKeeper. */
  readonly counts?: () => Promise<ZooKeeperCounts>;
}

const THROUGHPUT_JOBS = 50;

/** Lag is the median of the windows' percentiles. The costs are taken over all windows together. */
export async function lag({ task, system, method, counts }: Subject, shape: Workload): Promise<void> {
  const cluster = new Cluster(task, system, shape);
  await cluster.add();
  await cluster.workers[0]!.ask('start');
  const span = method.window * 1000;
  const from = nextTick(now() + method.warmUp * 1000);
  const to = from + method.repeats * span;
  const pids = families(cluster.workers);
  // Just before a firing, when the one before has had the longest to finish.
  const readBefore = async (time: number): Promise<{ cpu: number; requests: number }> => {
    await task.sleep(time - 100 - now());
    return { cpu: cpuMilliseconds(pids), requests: (await counts?.())?.requests ?? NaN };
  };
  const [first, last] = [await readBefore(from), await readBefore(to)];
  const megabytes = residentMegabytes(pids) / cluster.workers.length;
  await task.sleep(500);

  const runs = await cluster.takeRuns();
  const slots = shape.jobs * shape.shards * method.window;
  const windows = Array.from({ length: method.repeats }, (_, index) =>
    tally(runs, from + index * span, from + (index + 1) * span, slots),
  );
  const started = runs.filter(({ began }) => began >= from - 100 && began < to - 100).length;
  if (started === 0) throw new Error(`Nothing ran.\n${cluster.workers[0]!.log}`);
  Object.assign(task.figures, {
    p50: median(windows.map(({ lags }) => percentile(lags, 50))),
    p99: median(windows.map(({ lags }) => percentile(lags, 99))),
    slots: slots * method.repeats,
    missed: sum(windows.map(({ missed }) => missed)),
    repeated: sum(windows.map(({ repeated }) => repeated)),
    cpuPerRun: (last.cpu - first.cpu) / started,
    requestsPerRun: (last.requests - first.requests) / started,
    megabytes,
  });
  await cluster.end();
}

/** Whether every slot of a window starts before its next fire time. With history, each must also have its row. */
async function keepsUp({ task, system, method }: Subject, rate: number, historyUrl?: string): Promise<boolean> {
  const cluster = new Cluster(task, system, { jobs: THROUGHPUT_JOBS, shards: rate / THROUGHPUT_JOBS, historyUrl });
  await cluster.add();
  const from = nextTick(now() + method.warmUp * 1000);
  const to = from + method.window * 1000;
  await task.sleep(to - now());
  const slots = rate * method.window;
  const timely = (await cluster.takeRuns()).filter(({ began, fireTime }) => began - fireTime < 1000);
  const { missed } = tally(timely, from, to, slots);
  let dropped = 0;
  if (historyUrl && missed === 0) {
    await cluster.stop();
    dropped = slots - (await countRows(historyUrl, cluster.namespace, from, to));
    task.figures.droppedRows = (task.figures.droppedRows ?? 0) + dropped;
  }
  await cluster.end();
  console.log(`  ${rate} runs a second: ${missed} of ${slots} missed${dropped ? `, ${dropped} rows dropped` : ''}`);
  return missed === 0 && dropped === 0;
}

async function countRows(url: string, namespace: string, from: number, to: number): Promise<number> {
  const database = new pg.Client(url);
  await database.connect();
  const query = `SELECT count(*) FROM elasticjob_runs
    WHERE namespace = $1 AND status = 'succeeded' AND scheduled_time >= $2 AND scheduled_time < $3`;
  const { rows } = await database.query<{ count: string }>(query, [namespace, from, to]).finally(() => database.end());
  return Number(rows[0]!.count);
}

/** Strides ever further until the limit lies between two tries, then bisects. Each try has new processes. */
export async function throughput(subject: Subject, firstRate: number, historyUrl?: string): Promise<void> {
  const { task, method } = subject;
  let [held, failed, next, stepSeconds] = [0, Infinity, firstRate, 0];
  for (let step = 0; step < method.steps && task.secondsLeft() > stepSeconds * 1.2; step++) {
    const rate = nextTick(next, THROUGHPUT_JOBS);
    if (rate >= failed || rate <= held) break;
    const left = task.secondsLeft();
    if (await keepsUp(subject, rate, historyUrl)) task.figures.runsPerSecond = held = rate;
    else task.figures.failedAt = failed = rate;
    stepSeconds = left - task.secondsLeft();
    const stride = 1 + 2 ** step / 4;
    next = failed === Infinity ? held * stride : held === 0 ? failed / stride : (held + failed) / 2;
  }
  if (held === 0) throw new Error(`It kept up with no rate that was tried, down to ${failed} runs a second`);
}

/** Gives the median, of fewer trials if the time would not last for all. */
async function repeat({ task, method }: Subject, trial: () => Promise<number>): Promise<void> {
  const times: number[] = [];
  for (let seconds = 0; times.length < method.repeats && task.secondsLeft() > seconds * 2;) {
    const left = task.secondsLeft();
    times.push(await trial());
    seconds = left - task.secondsLeft();
    Object.assign(task.figures, { milliseconds: median(times), trials: times.length });
  }
}

/** From starting three processes to the last having scheduled all jobs. None fires, so running them costs nothing. */
export function boot(subject: Subject, jobs: number): Promise<void> {
  return repeat(subject, async () => {
    const cluster = new Cluster(subject.task, subject.system, { jobs, shards: 1, cron: YEARLY });
    const milliseconds = await cluster.add();
    await cluster.end();
    return milliseconds;
  });
}

export async function idle({ task, system, method, counts }: Subject, jobs: number): Promise<void> {
  const cluster = new Cluster(task, system, { jobs, shards: 1, cron: YEARLY });
  await cluster.add();
  // Assigning the shards goes on after boot. A cluster that never falls quiet is measured all the same.
  await Promise.race([untilQuiet(task, cluster, counts!), task.sleep(20_000)]);
  const seconds = method.window * 2;
  const before = await counts!();
  await task.sleep(seconds * 1000);
  task.figures.requestsPerSecond = ((await counts!()).requests - before.requests) / seconds;
  await cluster.end();
}

/** One shard, so that the survivors are idle: Java fails over only to an instance that is not running the job. */
export function kill(subject: Subject): Promise<void> {
  const { task, system } = subject;
  return repeat(subject, async () => {
    const cluster = new Cluster(task, system, { jobs: 1, shards: 1, failover: true, sessionMilliseconds: 6000 });
    await cluster.add();
    await task.sleep(2000);
    const holder = Promise.any(cluster.workers.map((worker) => worker.next('held').then(() => worker)));
    const [victim] = await Promise.all([holder, ...cluster.workers.map((worker) => worker.ask('hold'))]);
    // Off the beat, so that no firing competes with the takeover or passes for it.
    await task.sleep(300);
    const survivors = cluster.workers.filter((worker) => worker !== victim);
    const restart = Promise.any(survivors.map((worker) => worker.next<number>('held')));
    const killed = now();
    const [restarted] = await Promise.all([restart, cluster.kill([victim])]);
    await cluster.kill();
    return restarted - killed;
  });
}
