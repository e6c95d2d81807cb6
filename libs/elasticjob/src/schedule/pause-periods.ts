import { weekdayOf } from './cron-calendar.js';
import { FIELDS, parseField } from './cron-field.js';
import type { PausePeriod } from './schedule.js';
import { DAY, findTimeZone } from './time-zone.js';

/** Tells whether a time lies in any of the periods. */
export function compilePausePeriods(periods: readonly PausePeriod[], timeZone: string): (time: number) => boolean {
  if (periods.length === 0) return () => false;
  const zone = findTimeZone(timeZone);
  const tests = periods.map(compilePeriod);
  return (time) => tests.some((covers) => covers(time + zone.offsetAt(time)));
}

function compilePeriod({ dates = [], weekdays = [], times = [] }: PausePeriod): (wallTime: number) => boolean {
  const dateTests = dates.map(parseDateRange);
  const weekdayNumbers = weekdays.flatMap(parseWeekdays);
  const ranges = times.length > 0 ? times.map(parseTimeRange) : [{ start: 0, length: DAY }];
  return (wallTime) =>
    ranges.some(({ start, length }) => {
      // The day on which the latest occurrence of this range began.
      const day = Math.floor((wallTime - start) / DAY) * DAY;
      return (
        wallTime < day + start + length &&
        (weekdayNumbers.length === 0 || weekdayNumbers.includes(weekdayOf(day))) &&
        (dateTests.length === 0 || dateTests.some((covers) => covers(new Date(day).toISOString().slice(0, 10))))
      );
    });
}

/** Reads `12-24`, `2027-12-24` or a range of either, as a test of ISO dates. */
export function parseDateRange(text: string): (isoDate: string) => boolean {
  const [first = '', last = first, ...more] = text.split('..').map((end) => end.trim());
  const yearly = first.length === 5;
  const exists = (date: string): boolean => {
    const iso = yearly ? `2000-${date}` : date;
    return /^\d{4}-\d\d-\d\d$/.test(iso) && new Date(iso).toJSON()?.startsWith(iso) === true;
  };
  if (more.length > 0 || !exists(first) || !exists(last) || (!yearly && last < first)) {
    throw new Error('expected a date such as "12-24" or "2027-12-24", or a range such as "12-24..01-02"');
  }
  return (isoDate) => {
    const date = yearly ? isoDate.slice(5) : isoDate;
    return first <= last ? date >= first && date <= last : date >= first || date <= last;
  };
}

/** Reads `SAT` or `MON-FRI`, with Sunday as 0. Numbers are refused: the two cron dialects disagree on them. */
export function parseWeekdays(text: string): number[] {
  const names = text.toUpperCase().replace(/\s/g, '');
  if (!/^[A-Z]{3}([-,][A-Z]{3})*$/.test(names)) {
    throw new Error('expected a weekday such as "SAT", or a range such as "MON-FRI"');
  }
  return parseField(names, FIELDS.quartzWeekday, 'quartz').map((weekday) => weekday - 1);
}

/** Reads `23:00-01:00`, as milliseconds from midnight. */
export function parseTimeRange(text: string): { start: number; length: number } {
  const [start = NaN, end = NaN, ...more] = text.split('-').map((time) => {
    const [, hours, minutes, seconds = 0] = /^(\d\d?):([0-5]\d)(?::([0-5]\d))?$/.exec(time.trim()) ?? [];
    return 1000 * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  });
  if (more.length > 0 || !(start < DAY && end <= DAY) || start === end) {
    throw new Error('expected two different times of day, such as "23:00-01:00"');
  }
  return { start, length: end > start ? end - start : end + DAY - start };
}
