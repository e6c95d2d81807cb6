import { expect, it } from '@jest/globals';
import { Lane } from './lane.js';

it('keeps few requests in flight, and goes on after one fails', async () => {
  const lane = new Lane();
  let [inFlight, most] = [0, 0];
  const request = async (index) => {
    most = Math.max(most, ++inFlight);
    await new Promise(setImmediate);
    inFlight--;
    if (index === 3) throw new Error('refused');
  };
  const results = await Promise.allSettled(Array.from({ length: 100 }, (_, index) => lane.run(() => request(index))));
  expect([most, results.filter(({ status }) => status === 'fulfilled').length]).toEqual([16, 99]);
});

it('gives each job a millisecond of its own, also after the clock was set back', () => {
  const lane = new Lane();
  expect([1e6, 1e6, 1e6, 2e6, 5, 5].map((time) => lane.turnFrom(time))).toEqual([1e6, 1e6 + 1, 1e6 + 2, 2e6, 5, 6]);
});
