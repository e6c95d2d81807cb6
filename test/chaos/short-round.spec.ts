import { expect, it } from '@jest/globals';
import { runRound } from './round.js';
import { startServices } from './services.js';

it('doubles, drops and overlaps no slot in a short round of faults, and returns to work', async () => {
  const services = await startServices(2_000);
  try {
    const round = await runRound(services, { seed: 1, faults: 15, seconds: 15, hosts: 4, shards: 30 });

    expect(round.violations).toEqual([]);
    expect(round.faults).toContain('rolling restart');
    expect(round.findings.slots).toBeGreaterThan(200);
    expect(round.evidence.outcomes.some(({ status }) => status === 'succeeded')).toBe(true);
    expect(Object.keys(round.evidence.sessionEnds)).toContain(round.evidence.runs[0].instanceId);
  } finally {
    await services.stop();
  }
}, 300_000);
