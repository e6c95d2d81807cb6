import { expect, it } from '@jest/globals';
import { VirtualClock } from './virtual-clock.js';

it('fires timers in order, each at its own time, with promise chains settled between them', async () => {
  const clock = new VirtualClock(1_000);
  const log: string[] = [];
  clock.after(20, () => log.push(`last ${clock.now()}`));
  const chain = async (): Promise<void> => {
    for (let step = 0; step < 100; step++) await Promise.resolve();
    log.push(`chain ${clock.now()}`);
    clock.after(5, () => log.push(`nested ${clock.now()}`));
  };
  clock.after(10, () => void chain());
  clock.after(10, () => log.push('tie'));
  clock.after(12, () => log.push('cancelled'))();
  clock.after(31, () => log.push('too late'));
  await clock.advance(30);
  expect(log).toEqual(['chain 1010', 'tie', 'nested 1015', 'last 1020']);
  expect([clock.now(), clock.monotonic(), clock.pendingTimers]).toEqual([1_030, 30, 1]);
});

it('steps wall time without moving monotonic time, and refuses to run backwards', async () => {
  const clock = new VirtualClock(new Date(5_000));
  clock.stepWallTime(-2_000);
  expect([clock.now(), clock.monotonic()]).toEqual([3_000, 0]);
  await expect(clock.advance(-1)).rejects.toThrow('not -1');
});
