// npm run bench -- --help
import { writeFileSync } from 'node:fs';
import { program } from 'commander';
import { startPostgres, startRedis, startZooKeeper } from '../../test/support/servers.js';
import { Cluster } from '../rig/cluster.js';
import { zooKeeperMeter } from '../rig/meters.js';
import { positive, someOf } from '../rig/options.js';
import { bullmq, java, ours, OUTPUT_FOLDER, type System } from '../rig/systems.js';
import { Results, type Task } from '../rig/task.js';
import { drawChart } from './chart.js';
import { boot, idle, kill, lag, type Method, type Subject, throughput } from './measures.js';
import { judge, printRows, SYSTEM_NAMES, type SystemName } from './targets.js';

const MEASURES = ['lag', 'kill', 'idle', 'boot', 'throughput', 'history'] as const;
/** Where each search begins. A good guess only saves steps. */
const FIRST_RATES = { ours: 5500, java: 1600, bullmq: 5000 } as const;
const WARMING_SECONDS = 15;

interface Options extends Method {
  readonly only: SystemName[];
  readonly measure: (typeof MEASURES)[number][];
  readonly shapes: string[];
  readonly jobs: number;
  readonly rate?: number;
  readonly minutes: number;
  readonly cpuProf?: boolean;
  readonly javaMonitor?: boolean;
}

const options = program
  .name('npm run bench --')
  .addOption(someOf('--only <systems...>', 'the systems', SYSTEM_NAMES))
  .addOption(someOf('--measure <measures...>', 'lag includes requests, CPU and memory', MEASURES))
  .option('--shapes <shapes...>', 'jobs x shards, for lag', ['1x4', '1x256', '100x4', '500x2'])
  .option('--warm-up <seconds>', 'before the first window', positive, 8)
  .option('--window <seconds>', 'of one repeat, or one rate', (text) => Math.ceil(positive(text)), 4)
  .option('--repeats <count>', 'windows of lag, and trials of boot and kill', (text) => Math.ceil(positive(text)), 3)
  .option('--steps <count>', 'rates that a search tries', positive, 5)
  .option('--rate <runs>', 'the rate that a search tries first', positive)
  .option('--jobs <count>', 'for boot and idle', positive, 1000)
  .option('--minutes <minutes>', 'the limit for the whole run', positive, 24)
  .option('--cpu-prof', `write profiles of our applications to ${OUTPUT_FOLDER}/profiles`)
  .option(
    '--java-monitor',
    "keep Java's monitorExecution on, which its manual advises against for short, frequent jobs",
  )
  .parse()
  .opts<Options>();
const badShape = options.shapes.find((shape) => !/^[1-9]\d*x[1-9]\d*$/.test(shape));
if (badShape) program.error(`"${badShape}" is not a shape: expected jobs x shards, such as 100x4`);

const results = new Results('compare', options, options.minutes);
const zookeeper = await startZooKeeper({ fullSpeed: true, local: true });
const counts = zooKeeperMeter(zookeeper);
let builtJava: Promise<System> | undefined;

async function prepare(name: SystemName, task: Task): Promise<Subject> {
  const subject = { task, method: options };
  if (name === 'bullmq') {
    const redis = await startRedis();
    task.defer(() => redis.stop());
    return { ...subject, system: await bullmq(redis.url) };
  }
  if (name === 'ours')
    return { ...subject, counts, system: ours(zookeeper.address, options.cpuProf ? ['--cpu-prof'] : []) };
  return { ...subject, counts, system: await (builtJava ??= java(zookeeper.address, options.javaMonitor ?? false)) };
}

async function measure(
  what: string,
  systems: SystemName[],
  limitSeconds: number,
  work: (subject: Subject, name: SystemName) => Promise<void>,
): Promise<void> {
  if (!options.measure.some((chosen) => what.startsWith(chosen))) return;
  for (const name of systems.filter((system) => options.only.includes(system))) {
    await results.measure(`${what} ${name}`, limitSeconds, async (task) => work(await prepare(name, task), name));
  }
}

/** No measure pays for snapshots of the nodes that others left, or for a server that is still compiling its code. */
async function freshZooKeeper(task: Task): Promise<void> {
  await zookeeper.restart({ data: 'wiped' });
  const cluster = new Cluster(task, ours(zookeeper.address), { jobs: 20, shards: 150 });
  await cluster.add();
  await task.sleep(WARMING_SECONDS * 1000);
  await cluster.end();
}

await measure('lag (warming ZooKeeper)', ['ours'], WARMING_SECONDS + 30, ({ task }) => freshZooKeeper(task));
for (const shape of options.shapes) {
  const [jobs, shards] = shape.split('x').map(Number) as [number, number];
  // Java takes up to a minute to schedule hundreds of jobs.
  const limit = options.warmUp + options.window * options.repeats + 60 + jobs / 4;
  await measure(`lag ${shape}`, SYSTEM_NAMES, limit, (subject) => lag(subject, { jobs, shards }));
}
await measure('kill', ['ours', 'java'], 45, kill);
const stepSeconds = options.warmUp + options.window + 7;
await measure('idle few', ['ours'], stepSeconds + 45, (subject) => idle(subject, 10));
await measure('idle many', ['ours'], stepSeconds + 45, (subject) => idle(subject, options.jobs));
await measure('boot', SYSTEM_NAMES, 150, (subject) => boot(subject, options.jobs));
const searchSeconds = stepSeconds * options.steps + WARMING_SECONDS + 30;
await measure('throughput', SYSTEM_NAMES, searchSeconds + 60, async (subject, name) => {
  if (subject.counts) await freshZooKeeper(subject.task);
  await throughput(subject, options.rate ?? FIRST_RATES[name]);
});
await measure('history', ['ours'], searchSeconds, async (subject) => {
  const database = await startPostgres({ durable: true });
  subject.task.defer(() => database.stop());
  await freshZooKeeper(subject.task);
  // The first try is the target itself, so it settles the verdict.
  const plain = results.figures['throughput ours']?.runsPerSecond;
  const method = { ...options, steps: Math.ceil(options.steps / 2) };
  await throughput({ ...subject, method }, plain ? plain * 0.8 : (options.rate ?? FIRST_RATES.ours), database.url);
});
await zookeeper.stop();

const rows = judge(results.figures, options.shapes, options.jobs);
results.save({ rows });
printRows(rows);
// A part of the run must not replace the manual's chart of the whole.
const whole = options.only.length === SYSTEM_NAMES.length && options.measure.length === MEASURES.length;
const chart = whole ? 'docs/images/benchmark.svg' : `${OUTPUT_FOLDER}/benchmark.svg`;
writeFileSync(chart, drawChart(rows));
console.log(`Wrote ${results.file} and ${chart} after ${Math.round(performance.now() / 1000)} s`);
const failed = Object.keys(results.failures);
if (failed.length > 0) console.log(`Not completed: ${failed.join(', ')}`);
process.exit(failed.length > 0 || rows.some(({ met }) => met === false) ? 1 : 0);
