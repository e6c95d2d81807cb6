// `npm run test:chaos`. Exits with 1 when a guarantee was broken. Times are only reported, since they depend on the machine.
import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError, Option } from 'commander';
import { groupBy } from '../checker/check.js';
import { countDeployLosses, timeTakeovers } from './recovery.js';
import { runRound } from './round.js';
import { startServices, TICK_MILLISECONDS } from './services.js';

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

const options = new Command('npm run test:chaos --')
  .addOption(new Option('--only <part>', 'run one of the two parts').choices(['faults', 'recovery']))
  .option(
    '--seed <number>',
    'decides the faults, their order on each host and their lengths',
    positive,
    randomInt(1, 1e9),
  )
  .option('--faults <number>', 'inflict at least this many', positive, 1000)
  .option('--seconds <number>', 'and go on for at least this long', positive, 720)
  .option('--hosts <number>', 'worker processes', positive, 6)
  .option('--shards <number>', 'of all jobs together, each due every second', positive, 144)
  .option('--session <milliseconds>', 'the session timeout', positive, 2000)
  .option('--samples <number>', 'takeovers to time, of each kind', positive, 11)
  .parse()
  .opts();

function print(head: string[], rows: (string | number)[][]): void {
  const lines = [head, ...rows].map((row) => row.map(String));
  const widths = head.map((_, column) => Math.max(...lines.map((line) => line[column]!.length)));
  console.log(
    ['', ...lines.map((line) => line.map((cell, column) => cell.padEnd(widths[column]!)).join('   '))].join('\n'),
  );
}

const tally = (names: string[]) =>
  [...groupBy(names.toSorted(), (name) => name)].map(([name, all]) => [name, all.length]);
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

// Exiting closes the pipes that the servers and the applications end with.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const services = await startServices(options.session);
const measures: string[][] = [];
const violations: string[] = [];

async function faultsPart(): Promise<void> {
  const { seed, faults, seconds, hosts, shards } = options;
  console.log(
    `Seed ${seed}: at least ${faults} faults and ${seconds} s, ${hosts} workers, sessions of ${options.session} ms`,
  );
  let count = 0;
  const onFault = () => ++count % 100 === 0 && console.log(`${count} faults after ${Math.round(process.uptime())} s`);
  const round = await runRound(services, { seed, faults, seconds, hosts, shards, onFault });
  const { slots, recoveries: _recoveries, ...found } = round.findings;
  const { runs, outcomes } = round.evidence;
  print(['Fault', 'Count'], [...tally(round.faults), ['all', round.faults.length]]);
  print(
    ['Work', 'Count'],
    [
      ['slots', slots],
      ['handler runs', runs.length],
      ['triggers', round.triggers],
      ['layout changes', round.layoutChanges],
    ],
  );
  print(['Recorded outcome', 'Rows'], tally(outcomes.map(({ status }) => status)));
  print(
    ['Violation', 'Count'],
    Object.entries({ ...found, unhealed: round.unhealed }).map(([kind, list]) => [kind, list.length]),
  );
  measures.push([
    `Doubled, unaccounted for, overlapping (${round.faults.length} faults, ${slots} slots)`,
    [found.doubled, found.unaccounted, found.overlaps].map(({ length }) => length).join(', '),
    '0, 0, 0',
  ]);
  violations.push(...round.violations);
}

async function recoveryPart(): Promise<void> {
  const { samples, session } = options;
  const killed = await timeTakeovers(services, 'application killed', samples);
  const lost = await timeTakeovers(services, 'host lost', samples);
  const deploy = await countDeployLosses(services, 4);
  const summary = (times: number[]) => `median ${median(times)} ms, longest ${Math.max(...times)} ms`;
  measures.push(
    [`Application killed, until its shard runs elsewhere (${samples} times)`, summary(killed), 'median under 100 ms'],
    [`Host lost, until then (${samples} times)`, summary(lost), `${session} + ${TICK_MILLISECONDS} + 500 ms`],
    [
      `Slots lost, repeated in a rolling restart (${deploy.restarts} restarts, ${deploy.slots} slots)`,
      `${deploy.lost}, ${deploy.repeated}`,
      '0, 0',
    ],
  );
  violations.push(...deploy.violations);
}

try {
  if (options.only !== 'recovery') await faultsPart();
  if (options.only !== 'faults') await recoveryPart();
} finally {
  await services.stop();
}
print(['Measure', 'Result', 'Target'], measures);
for (const violation of violations.slice(0, 30)) console.error(violation.slice(0, 500));
process.exitCode = violations.length > 0 ? 1 : 0;
