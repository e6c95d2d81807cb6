// Usage: npm run simulate -- [--seeds N] [--from SEED] [--sabotage version-check|lease-check] [--until TEXT] [--verbose]
import { parseArgs } from 'node:util';
import type { Sabotage } from './session.js';
import { simulate } from './simulate.js';

const { values } = parseArgs({
  options: {
    seeds: { type: 'string', default: '1000' },
    from: { type: 'string', default: '1' },
    sabotage: { type: 'string' },
    until: { type: 'string' },
    verbose: { type: 'boolean', default: false },
  },
});

const [from, seeds] = [Number(values.from), Number(values.seeds)];
let [slots, failed] = [0, 0];
for (let seed = from; seed < from + seeds; seed++) {
  const report = await simulate(seed, values.sabotage as Sabotage | undefined, values.verbose);
  slots += report.slots;
  if (values.verbose) console.log(report.story.join('\n'));
  if (report.violations.length === 0) continue;
  failed++;
  const findings = report.violations.slice(0, 3).join('\n  ');
  console.log(`seed ${seed}: ${findings}`);
  if (values.until && findings.includes(values.until)) process.exit(1);
}
console.log(`${seeds} seeds, ${slots} slots, ${failed} seeds failed`);
process.exitCode = failed > 0 ? 1 : 0;
