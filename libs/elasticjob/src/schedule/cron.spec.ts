import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { CronExpression } from '@nestjs/schedule';
import { CronTime } from 'cron';
import fc from 'fast-check';
import { createCronSchedule, createSchedule } from './create-schedule.js';
import { nextFireTimes } from './next-fire-times.js';
import { toQuartz } from './to-quartz.js';

interface Vector {
  expression: string;
  zone: string;
  from: string;
  next: string[];
  invalid?: boolean;
  dst?: boolean;
}

const vectors = readFileSync('test/vectors/quartz-cron.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line) as Vector);

const fires = (cron: string, timeZone: string, from: string, count: number): string[] =>
  nextFireTimes(cron, { timeZone, from: new Date(from), count }).map((date) => date.toISOString());
const minutes = (cron: string, timeZone: string, from: string, count: number): string[] =>
  fires(cron, timeZone, from, count).map((time) => time.slice(5, 16));

function firesByCronPackage(cron: string, timeZone: string, from: string, count: number): string[] {
  const oracle = new CronTime(cron, timeZone);
  let time = new Date(from);
  return Array.from({ length: count }, () => (time = oracle.getNextDateFrom(time, timeZone).toJSDate()).toISOString());
}

function field(least: number, most: number): fc.Arbitrary<string> {
  const value = fc.integer({ min: least, max: most });
  const step = fc.integer({ min: 1, max: most });
  const range = fc.tuple(value, value).map((ends) => ends.sort((a, b) => a - b).join('-'));
  const stepped = fc.tuple(fc.oneof(fc.constant('*'), value, range), step).map((parts) => parts.join('/'));
  const parts = fc.array(fc.oneof(value, range, stepped), { minLength: 1, maxLength: 3 });
  return fc.oneof(
    fc.constant('*'),
    parts.map((list) => list.join(',')),
  );
}

const unixCron = fc
  .tuple(field(0, 59), field(0, 59), field(0, 23), field(1, 28), field(1, 12), field(0, 7))
  .map((fields) => fields.join(' '));
const instant = fc.integer({ min: Date.UTC(2024, 0), max: Date.UTC(2026, 0) });

describe('the Quartz dialect', () => {
  it('gives the times that Quartz gave', () => {
    const valid = vectors.filter(({ invalid, dst }) => !invalid && !dst);
    const ours = valid.map((vector) => ({ ...vector, next: fires(vector.expression, vector.zone, vector.from, 5) }));
    expect(valid.length).toBeGreaterThan(500);
    expect(ours.filter(({ next }, index) => String(next) !== String(valid[index]?.next))).toEqual([]);
  });

  it.each(vectors.filter(({ invalid }) => invalid))('refuses "$expression" as Quartz did', ({ expression }) => {
    expect(() => nextFireTimes(expression)).toThrow(/^cron cannot be/);
  });

  it('keeps the nearest weekday inside its month', () => {
    expect(minutes('0 0 0 1W 5 ?', 'UTC', '2027-01-01', 1)).toEqual(['05-03T00:00']);
    expect(minutes('0 0 0 31W * ?', 'UTC', '2027-01-01', 3)).toEqual(['01-29T00:00', '03-31T00:00', '05-31T00:00']);
  });
});

describe('the dialect of @Cron', () => {
  it('agrees with the cron package on every CronExpression constant and preset', () => {
    const presets = ['yearly', 'monthly', 'weekly', 'daily', 'hourly', 'minutely', 'secondly', 'weekdays', 'weekends'];
    for (const cron of [...Object.values(CronExpression), ...presets.map((name) => `@${name}`), '0 9 * jan mon-fri']) {
      const question = [cron, 'Asia/Shanghai', '2024-02-28T15:59:58Z', 4] as const;
      expect([cron, fires(...question)]).toEqual([cron, firesByCronPackage(...question)]);
    }
  });

  it('agrees with the cron package on random expressions', () => {
    fc.assert(
      fc.property(unixCron, instant, (cron, time) => {
        const question = [cron, 'Asia/Kolkata', new Date(time).toISOString(), 3] as const;
        expect(fires(...question)).toEqual(firesByCronPackage(...question));
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  it('is shown to Java with the same times', () => {
    expect(toQuartz('*/5 9-17 * * 1-5')).toBe('0 */5 9-17 ? * MON,TUE,WED,THU,FRI');
    expect(toQuartz('*/90 * * * *')).toBe('0 0 * * * ?');
    expect(toQuartz('0 0 1 * 1')).toBeUndefined();
    fc.assert(
      fc.property(unixCron, instant, (cron, from) => {
        const quartz = toQuartz(cron);
        fc.pre(quartz !== undefined);
        expect(quartz).toContain('?');
        expect(nextFireTimes(quartz, { from })).toEqual(nextFireTimes(cron, { from }));
      }),
      { seed: 2, numRuns: 200 },
    );
  });
});

describe('a clock change', () => {
  it('runs a daily job whose time is skipped at the change', () => {
    const expected = ['03-13T07:30', '03-14T07:00', '03-15T06:30'];
    expect(minutes('0 30 2 * * ?', 'America/New_York', '2027-03-13T00:00Z', 3)).toEqual(expected);
    expect(minutes('0 0 0 5 9 ?', 'America/Santiago', '2027-01-01T00:00Z', 1)).toEqual(['09-05T04:00']);
  });

  it('runs a daily job whose time comes twice once, wherever the search starts', () => {
    expect(minutes('30 1 * * *', 'America/New_York', '2027-11-07T00:00Z', 2)).toEqual(['11-07T05:30', '11-08T06:30']);
    expect(minutes('30 1 * * *', 'America/New_York', '2027-11-07T06:10Z', 1)).toEqual(['11-08T06:30']);
  });

  it('lets a job that is frequent for part of the day fire on both passes', () => {
    const times = minutes('0 0/30 0-3 * * ?', 'Europe/Berlin', '2027-10-30T23:45Z', 5).map((time) => time.slice(6));
    expect(times).toEqual(['00:00', '00:30', '01:00', '01:30', '02:00']);
  });

  it.each(['Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe'])('costs no job a run in %s', (timeZone) => {
    const from = Date.UTC(2027, 0, 1, 6);
    const frequent = nextFireTimes('0 0/15 * * * ?', { timeZone, from, count: 365 * 96 }).map(Number);
    expect(new Set(frequent.map((time, index) => time - (frequent[index - 1] ?? from)))).toEqual(new Set([900_000]));

    const localDate = new Intl.DateTimeFormat('en-CA', { timeZone });
    for (const cron of ['0 0 * * *', '45 1 * * *', '15 2 * * *', '30 23 * * *']) {
      const days = nextFireTimes(cron, { timeZone, from, count: 365 }).map((time) =>
        Date.parse(localDate.format(time)),
      );
      expect(new Set(days.slice(1).map((day, index) => day - (days[index] ?? 0)))).toEqual(new Set([86_400_000]));
    }
  });

  it('gives one series of times, whichever instant an instance asks from', () => {
    const crossing = fc.constantFrom(...vectors.filter(({ dst }) => dst));
    fc.assert(
      fc.property(
        crossing,
        fc.nat(4 * 3_600_000),
        fc.double({ min: 0, max: 1, noNaN: true }),
        (vector, shift, share) => {
          const schedule = createCronSchedule(vector.expression, vector.zone);
          const from = Date.parse(vector.from) + shift;
          const next = schedule.next(from) ?? NaN;
          expect(next).toBeGreaterThan(from);
          expect(schedule.next(from + Math.floor(share * (next - 1 - from)))).toBe(next);
        },
      ),
      { seed: 3, numRuns: 2000 },
    );
  });
});

describe('nextFireTimes', () => {
  it.each(['GMT+8', 'GMT+08:00', 'GMT+0800', 'UTC+8', '+08:00', 'asia/shanghai'])('reads the zone %s', (zone) => {
    expect(minutes('0 9 * * *', zone, '2027-01-01', 1)).toEqual(['01-01T01:00']);
  });

  it('ends when the cron does', () => {
    expect(fires('0 0 0 1 1 ? 2028', 'Europe/London', '2027-01-01', 5)).toEqual(['2028-01-01T00:00:00.000Z']);
    expect(fires('0 0 0 30 2 ?', 'Europe/London', '2027-01-01', 5)).toEqual([]);
  });

  it.each([
    ['0 0 25 * * ?', {}, 'the hour is "25", but must be 0 to 23'],
    ['0 0 1，2 * * ?', {}, '"，" is a full-width character; type ","'],
    ['0 0 0 L * *', {}, 'need a "?"'],
    ['0 22-4 * * *', {}, 'runs backwards'],
    ['* * * * *', { timeZone: 'Mars/Olympus' }, 'timeZone cannot be "Mars/Olympus": expected an IANA name'],
    ['* * * * *', { timeZone: 'GMT+25' }, 'expected an IANA name'],
    ['* * * * *', { timeZone: 'CST' }, 'several zones'],
    ['* * * * *', { count: 1e9 }, 'count cannot be'],
    ['* * * * *', { from: new Date(NaN) }, 'not a valid date'],
  ])('refuses %s with %j', (cron, options, message) => {
    expect(() => nextFireTimes(cron, options)).toThrow(message);
  });

  it('answers any text with later times or its own error', () => {
    const piece = fc.oneof(
      { weight: 6, arbitrary: fc.constantFrom('*', '1', '2-5', '*/2') },
      { weight: 1, arbitrary: fc.string({ unit: fc.constantFrom(...'0139*?/-,LW#MON'), maxLength: 4 }) },
    );
    fc.assert(
      fc.property(fc.array(piece, { minLength: 5, maxLength: 7 }), instant, (fields, from) => {
        let times: Date[];
        try {
          times = nextFireTimes(fields.join(' '), { timeZone: 'UTC', from, count: 2 });
        } catch (error) {
          return (error as { code?: string }).code === 'INVALID_ARGUMENT';
        }
        return times.every((time) => Number(time) > from && Number(time) % 1000 === 0);
      }),
      { seed: 4, numRuns: 2000 },
    );
  });
});

describe('createSchedule', () => {
  it('counts a fixed rate from the epoch', () => {
    const schedule = createSchedule({ fixedRateMilliseconds: 1500, timeZone: 'UTC' });
    expect([2999, 3000, 3001].map((time) => schedule?.next(time))).toEqual([3000, 4500, 4500]);
  });

  it('has nothing for a job that runs only when triggered', () => {
    expect(createSchedule({ timeZone: 'UTC' })).toBeUndefined();
  });
});
