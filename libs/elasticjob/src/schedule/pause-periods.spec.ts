import { describe, expect, it } from '@jest/globals';
import { compilePausePeriods } from './pause-periods.js';
import type { PausePeriod } from './schedule.js';

describe('pause periods', () => {
  // 2027-01-08 is a Friday.
  it.each<[PausePeriod, string[], string[]]>([
    [{ times: ['23:00-01:00'] }, ['01-08T23:00', '01-08T23:30', '01-09T00:30'], ['01-08T22:59', '01-09T01:00']],
    [{ times: ['9:00-12:00', '18:00-24:00'] }, ['01-08T09:00', '01-08T23:59'], ['01-08T12:00', '01-09T00:00']],
    [{ weekdays: ['FRI'], times: ['23:00-01:00'] }, ['01-08T23:30', '01-09T00:30'], ['01-08T00:30', '01-09T23:30']],
    [{ weekdays: ['SAT-SUN'] }, ['01-09T00:00', '01-10T23:59'], ['01-08T23:59', '01-11T00:00']],
    [{ dates: ['12-24..01-02'] }, ['12-24T00:00', '01-02T23:59'], ['12-23T23:59', '01-03T00:00']],
    [{ dates: ['2027-03-01', '2026-03-02'] }, ['03-01T12:00'], ['02-28T12:00', '03-02T12:00']],
  ])('%j holds in the zone of the job', (period, inside, outside) => {
    const paused = compilePausePeriods([period], 'Asia/Shanghai');
    const pausedTimes = [...inside, ...outside].filter((time) => paused(Date.parse(`2027-${time}+08:00`)));
    expect(pausedTimes).toEqual(inside);
  });
});
