import { setImmediate } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import type { Clock } from '../../support/clock.js';
import { Lease } from './lease.js';

/** A lease of a 10 s session, on a clock whose timer fires only when the test says so, as after a blocked loop. */
function setUp(): { lease: Lease; events: string[]; wakeAt: (time: number, readPipe?: () => void) => Promise<void> } {
  const events: string[] = [];
  let now = 0;
  let timer: () => void;
  const clock: Clock = {
    now: () => now,
    monotonic: () => now,
    after: (_delay, callback) => ((timer = callback), () => undefined),
  };
  const lease = new Lease(clock, 10_000, {
    ping() {},
    emit: (event) => events.push(event),
    keeperIsStuck: () => events.push('stuck'),
  });
  lease.renew(6_000);
  async function wakeAt(time: number, readPipe?: () => void): Promise<void> {
    now = time;
    timer();
    readPipe?.();
    await setImmediate();
  }
  return { lease, events, wakeAt };
}

it('is not lost to a blocked loop while the reports are still being read', async () => {
  const { lease, events, wakeAt } = setUp();
  await wakeAt(60_000, () => {
    lease.heardKeeper();
    lease.heardAllUntil(1);
    lease.renew(30_000);
  });
  expect([lease.isValid(), events]).toEqual([false, []]);
  lease.renew(65_000);
  lease.heardAllUntil(60_001);
  expect([lease.isValid(), events]).toEqual([true, ['lease-regained']]);
});

it('is lost when the keeper answers but has written nothing, as on a server that serves only reads', () => {
  const { lease, events } = setUp();
  lease.heardAllUntil(5_999);
  expect(events).toEqual([]);
  lease.heardAllUntil(6_001);
  expect([lease.isValid(), events]).toEqual([false, ['lease-lost']]);
});

it('has a silent keeper replaced, and is lost at the deadline if that does not help', async () => {
  const { events, wakeAt } = setUp();
  for (const time of [4_000, 5_000]) await wakeAt(time);
  expect(events).toEqual(['stuck']);
  await wakeAt(6_001);
  expect(events).toEqual(['stuck', 'lease-lost']);
});
