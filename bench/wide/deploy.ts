import { Cluster } from '../rig/cluster.js';
import { nextTick, percentile, tally } from '../rig/runs.js';
import { ours } from '../rig/systems.js';
import { jobName, now } from '../workers/protocol.js';
import { type Part, timed } from './part.js';

const PERIOD = 2000;
const UPSERTS_AT_ONCE = 50;

/** Replaces each of three instances, the new one first, under run-time jobs that fire every other second. */
export const deploy: Part = async ({ task, zookeeper }, jobs) => {
  const cluster = new Cluster(task, ours(zookeeper.address), { jobs: 0, shards: 1 });
  await cluster.add();
  const client = await cluster.client();
  const waiting = Array.from({ length: jobs }, (_, index) => jobName(index)).values();
  const upsertSome = async (): Promise<void> => {
    for (const name of waiting)
      await client.upsert(name, { handler: 'recording', cron: `0/${PERIOD / 1000} * * * * ?` });
  };
  task.figures['upsert all, ms'] = await timed(() => Promise.all(Array.from({ length: UPSERTS_AT_ONCE }, upsertSome)));
  const running = new Set<number>();
  while (running.size < jobs) {
    await task.sleep(250);
    for (const { job } of await cluster.takeRuns()) running.add(job);
  }

  const from = nextTick(now(), PERIOD);
  await task.sleep(from - now());
  task.figures['deploy, ms'] = await timed(async () => {
    for (const old of [...cluster.workers]) {
      await cluster.add(1);
      await cluster.stop([old]);
    }
  });
  const to = nextTick(now(), PERIOD) + PERIOD;
  const slots = (jobs * (to - from)) / PERIOD;
  // A slot that is late is not lost.
  const runs = [];
  do {
    await task.sleep(Math.max(500, to - PERIOD + 500 - now()));
    runs.push(await cluster.takeRuns());
  } while (tally(runs.flat(), from, to, slots).missed > 0 && now() < to + 5000);
  const { missed, repeated, lags } = tally(runs.flat(), from, to, slots);
  Object.assign(task.figures, { 'lag p99, ms': percentile(lags, 99), lost: missed, repeated });
  if (missed + repeated > 0) throw new Error(`Of ${slots} slots, ${missed} were lost and ${repeated} ran again`);
};
