import { expect, it } from '@jest/globals';
import { SharedRead } from './shared-read.js';

function setUp() {
  const clock = { time: 0, now: () => clock.time, monotonic: () => clock.time };
  const reads = [];
  const shared = new SharedRead(() => new Promise((resolve, reject) => reads.push({ resolve, reject })), clock);
  async function complete(value, milliseconds) {
    const reading = shared.get();
    clock.time += milliseconds;
    reads.at(-1).resolve(value);
    return (await reading).value;
  }
  return { clock, reads, shared, complete };
}

it('reads once for all who ask within a second', async () => {
  const { clock, reads, shared, complete } = setUp();
  const early = shared.get();
  await complete('first', 10);
  clock.time += 999;
  expect([await early, await shared.get(), reads.length]).toEqual([{ value: 'first', asOf: 0 }, await early, 1]);
  clock.time += 1;
  expect(await complete('second', 10)).toBe('second');
});

it('renews a slow read in the background, but never serves one that is long past', async () => {
  const { clock, reads, shared, complete } = setUp();
  await complete('first', 1000);
  clock.time += 3000;
  expect([(await shared.get()).value, reads.length]).toEqual(['first', 2]);
  clock.time += 10_000;
  expect(await complete('second', 0)).toBe('second');
});

it('drops what it has when a renewal fails', async () => {
  const { clock, reads, shared, complete } = setUp();
  await complete('first', 1000);
  clock.time += 3000;
  await shared.get();
  reads[1].reject(new Error('unreachable'));
  await new Promise(setImmediate);
  expect(await complete('third', 0)).toBe('third');
});

it('does not keep a read that began before a change', async () => {
  const { reads, shared, complete } = setUp();
  const before = shared.get();
  shared.forget();
  reads[0].resolve('old');
  await before;
  expect(await complete('new', 0)).toBe('new');
});
