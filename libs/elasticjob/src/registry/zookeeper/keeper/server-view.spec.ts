import { expect, it } from '@jest/globals';
import { systemClock } from '../../../support/clock.js';
import type { DriverStat } from './driver.js';
import { ServerView } from './server-view.js';

const HOUR = 3_600_000;
const stat = (version: number, offset = 0, mzxid = version): DriverStat => ({
  ctime: new Date(0),
  numChildren: 0,
  ephemeralOwner: '1',
  createdInThisSession: true,
  czxid: 1,
  mzxid,
  version,
  mtime: new Date(systemClock.monotonic() + offset),
});

it('keeps the best bound of the server clock, and follows a step either way', () => {
  let hours;
  const view = new ServerView(undefined, (offset) => (hours = Math.round(offset / HOUR)));
  view.noteProbe(stat(1, 10 * HOUR), systemClock.monotonic());
  view.noteWrite(stat(2, 9 * HOUR));
  expect(hours).toBe(10);
  view.noteWrite(stat(3, 12 * HOUR));
  expect(hours).toBe(12);
  view.noteProbe(stat(4, 5 * HOUR), systemClock.monotonic());
  expect(hours).toBe(5);
});

it('notices a server that has gone back, even once others have moved its history on', () => {
  const view = new ServerView({ transaction: 50, probeCreation: 1, probeVersion: 7 }, () => undefined);
  expect([stat(8, 0, 49), stat(7, 0, 99), stat(8, 0, 51)].map((probe) => view.noteProbe(probe, 0))).toEqual([
    false,
    false,
    true,
  ]);
});
