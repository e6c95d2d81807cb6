import { execFile } from 'node:child_process';
import { describe, expect, it } from '@jest/globals';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';
import { simulate } from './simulate.js';

/** In a process of its own, where it runs several times faster than in Jest's sandbox. */
function runSeeds(...options: string[]) {
  return new Promise<{ failed: boolean; output: string }>((resolve) => {
    execFile(process.execPath, [packageFile('esm/test/simulation/main.js'), ...options], (error, stdout, stderr) =>
      resolve({ failed: error !== null, output: stdout + stderr }),
    );
  });
}

describe('the seeded simulation', () => {
  it('finds no slot lost, doubled or overlapping in 300 storms', async () => {
    const { failed, output } = await runSeeds('--seeds', '300');
    expect(output).toMatch(/^300 seeds, \d{5,} slots, 0 seeds failed\n$/);
    expect(failed).toBe(false);
  }, 240_000);

  it('replays a seed write for write', async () => {
    const [first, second] = [await simulate(7, undefined, true), await simulate(7, undefined, true)];
    expect(first.story.length).toBeGreaterThan(100);
    expect(second).toEqual(first);
  });

  it.each([
    ['version-check', 'doubled'],
    ['lease-check', 'started after its session had ended'],
  ])(
    'fails without the %s',
    async (sabotage, finding) => {
      // Only about one storm in seventy freezes a process between its claim and its handler.
      const { failed, output } = await runSeeds('--seeds', '1000', '--sabotage', sabotage, '--until', finding);
      expect(output).toContain(finding);
      expect(failed).toBe(true);
    },
    120_000,
  );
});
