import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { cronInWords } from './cron-words.js';
import { formatItems, parseItems } from './items.js';
import { formatTime } from './time.js';

it.each([
  ['UTC', '2027-07-01 00:00:00 UTC'],
  ['America/New_York', '2027-06-30 20:00:00 GMT-4'],
  ['Asia/Kolkata', '2027-07-01 05:30:00 GMT+5:30'],
  ['GMT+8', '2027-07-01 08:00:00 GMT+8'],
  ['GMT+05:45', '2027-07-01 05:45:00 GMT+5:45'],
  ['GMT-03:30', '2027-06-30 20:30:00 GMT-3:30'],
])('shows a time in %s with its offset', (zone, shown) => {
  expect(formatTime(Date.UTC(2027, 6, 1), zone)).toBe(shown);
});

it("numbers the weekdays as the cron's dialect does", () => {
  expect(cronInWords('0 0 9 ? * 1')).toBe('At 09:00, only on Sunday');
  expect(cronInWords('0 0 9 * * 1')).toBe('At 09:00, only on Monday');
});

it('reads back the shards that it writes, and refuses others', () => {
  const roundTrip = (items) => expect(parseItems(formatItems(items), 30)).toEqual(items.toSorted((a, b) => a - b));
  fc.assert(fc.property(fc.uniqueArray(fc.nat(29)), roundTrip), { seed: 1 });
  for (const typed of ['4', '3-1', '-1', '1.5', '0-99999999999']) expect(parseItems(typed, 4)).toBeUndefined();
});
