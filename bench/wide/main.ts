// npm run bench:wide -- --help
import { program } from 'commander';
import { startZooKeeper } from '../../test/support/servers.js';
import { zooKeeperMeter } from '../rig/meters.js';
import { positive, someOf } from '../rig/options.js';
import { format, printTable, Results } from '../rig/task.js';
import { chain, fireTimes, trigger, views } from './calls.js';
import { deploy } from './deploy.js';
import { membership } from './membership.js';
import type { Part } from './part.js';

/** Beyond the growth of the work, for noise. */
const TOLERANCE = 1.2;
/** A smaller figure, of milliseconds or of requests, is mostly noise. */
const SIGNIFICANT = 100;

/** `size` and the time limit in `seconds` are the large run's. The quick parts go first. */
const PARTS: Record<string, { size: number; unit: string; seconds: number; measure: Part }> = {
  'fire-times': { size: 10_000, unit: 'times', seconds: 10, measure: fireTimes },
  trigger: { size: 100, unit: 'shards', seconds: 30, measure: trigger },
  chain: { size: 50, unit: 'jobs', seconds: 30, measure: chain },
  shards: { size: 10_000, unit: 'shards', seconds: 60, measure: (site, size) => membership(site, 1, size, 3) },
  instances: { size: 30, unit: 'instances', seconds: 80, measure: (site, size) => membership(site, 20, 30, size) },
  deploy: { size: 3000, unit: 'jobs', seconds: 120, measure: deploy },
  views: { size: 5000, unit: 'jobs', seconds: 80, measure: views },
  jobs: { size: 10_000, unit: 'jobs', seconds: 360, measure: (site, size) => membership(site, size, 1, 3) },
};

const options = program
  .name('npm run bench:wide --')
  .addOption(someOf('--only <parts...>', 'views: list(), the console and the command line', Object.keys(PARTS)))
  .option('--scale <factor>', 'multiplies every size', positive, 1)
  .option('--minutes <minutes>', 'the limit for the whole run', positive, 15)
  .parse()
  .opts<{ only: string[]; scale: number; minutes: number }>();

const results = new Results('wide', options, options.minutes);
const zookeeper = await startZooKeeper({ fullSpeed: true, local: true });
const counts = zooKeeperMeter(zookeeper);
let outgrown = false;

for (const name of options.only) {
  const { size, unit, seconds, measure } = PARTS[name]!;
  const small = Math.ceil((size * options.scale) / 10);
  const large = Math.max(small + 1, Math.ceil(size * options.scale));
  for (const each of [small, large]) {
    await results.measure(`${name} ${each}`, seconds, (task) => measure({ task, zookeeper, counts }, each));
  }
  const [before, after] = [results.figures[`${name} ${small}`]!, results.figures[`${name} ${large}`]!];
  const rows = Object.keys({ ...before, ...after }).map((key) => {
    const growth = (after[key] ?? NaN) / (before[key] ?? NaN);
    const tooFast = growth > (large / small) * TOLERANCE && after[key]! > SIGNIFICANT;
    outgrown ||= tooFast;
    return [key, ...[before[key], after[key], growth].map(format), tooFast ? 'GROWS FASTER THAN THE WORK' : ''];
  });
  printTable([[name, `${format(small)} ${unit}`, `${format(large)} ${unit}`, 'growth'], ...rows]);
  // Its nodes would weigh on the next part.
  if ((await counts()).nodes > 10_000) await zookeeper.restart({ data: 'wiped' });
}
await zookeeper.stop();

console.log(`Wrote ${results.file} after ${Math.round(performance.now() / 1000)} s`);
const failed = Object.keys(results.failures);
if (failed.length > 0) console.log(`Failed: ${failed.join(', ')}`);
process.exit(failed.length > 0 || outgrown ? 1 : 0);
