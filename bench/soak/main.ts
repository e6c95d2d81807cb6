// npm run bench:soak -- --help
import { program } from 'commander';
import { childrenOf } from '../../test/nest/processes.js';
import { startZooKeeper } from '../../test/support/servers.js';
import { Cluster } from '../rig/cluster.js';
import { residentMegabytes, zooKeeperMeter } from '../rig/meters.js';
import { positive } from '../rig/options.js';
import { median, nextTick } from '../rig/runs.js';
import { ours } from '../rig/systems.js';
import { type Figures, format, printTable, Results } from '../rig/task.js';
import { now } from '../workers/protocol.js';

const SHARDS = 10;
/** The most that a figure may grow and count as flat. ZooKeeper's counts have no garbage collector to excuse them. */
const FLAT = { heapMB: 1.1, residentMB: 1.1, keeperMB: 1.1, nodes: 1.01, watches: 1.01 } as const;

const options = program
  .name('npm run bench:soak --')
  .option('--minutes <minutes>', 'how long it runs', positive, 30)
  .option('--rate <runs>', 'runs a second', positive, 1000)
  .option('--every <seconds>', 'between two samples, after each of which an instance is replaced', positive, 15)
  .parse()
  .opts<{ minutes: number; rate: number; every: number }>();
const rounds = Math.floor((options.minutes * 60) / options.every);
if (rounds < 3) program.error('That makes fewer than three samples. Raise --minutes or lower --every.');

const results = new Results('soak', options, options.minutes + 5);
const zookeeper = await startZooKeeper({ fullSpeed: true, local: true });
const counts = zooKeeperMeter(zookeeper);
const samples: Figures[] = [];

await results.measure('soak', Infinity, async (task) => {
  const jobs = Math.ceil(options.rate / SHARDS);
  const cluster = new Cluster(task, ours(zookeeper.address, ['--expose-gc']), { jobs, shards: SHARDS });
  await cluster.add();
  const lasting = cluster.workers[0]!;
  let sampled = now();
  for (let round = 0; round < rounds; round++) {
    // Late in a second, between two firings, and as long after the last change as can be.
    await task.sleep(nextTick(Math.max(sampled + options.every * 1000 - 500, now() + 2000)) - 200 - now());
    const runs = await cluster.takeRuns();
    const seconds = (now() - sampled) / 1000;
    sampled = now();
    const { nodes, watches } = await counts();
    const sample = {
      runsPerSecond: runs.length / seconds,
      heapMB: (await lasting.ask<number>('heap')) / 1e6,
      residentMB: residentMegabytes([lasting.pid]),
      keeperMB: residentMegabytes(childrenOf(lasting.pid)),
      nodes,
      watches,
    };
    samples.push(sample);
    results.save({ samples });
    console.log(`${round + 1}/${rounds}`, ...Object.entries(sample).flatMap(([key, value]) => [key, format(value)]));
    const leaving = cluster.workers.slice(1, 2);
    await (round % 2 === 0 ? cluster.stop(leaving) : cluster.kill(leaving));
    await cluster.add(1);
  }
});
await zookeeper.stop();
results.save({ samples });

const third = Math.max(1, Math.floor(samples.length / 3));
const rows = Object.entries({ runsPerSecond: undefined, ...FLAT }).map(([key, limit]) => {
  const over = (part: Figures[]): number => median(part.map((sample) => sample[key]!));
  const [first, last] = [over(samples.slice(0, third)), over(samples.slice(-third))];
  // Flat memory means nothing if the work has stopped.
  const holds = limit === undefined ? last >= options.rate * 0.9 : last <= first * limit;
  return { holds, cells: [key, ...[first, last, last / first].map(format), holds ? 'met' : 'MISSED'] };
});
printTable([['median of', 'first third', 'last third', 'ratio'], ...rows.map(({ cells }) => cells)]);
console.log(`Wrote ${results.file}`);
process.exit('soak' in results.failures || rows.some(({ holds }) => !holds) ? 1 : 0);
