import { type DayRule, quartzDayRule, unixDayRule } from './cron-days.js';
import { type CronDialect, FIELDS, parseField } from './cron-field.js';

/** A parsed cron. Every list ascends. */
export interface CronExpression {
  /** In upper case with single spaces, and a preset such as `@daily` spelled out. */
  readonly text: string;
  readonly dialect: CronDialect;
  readonly seconds: readonly number[];
  readonly minutes: readonly number[];
  readonly hours: readonly number[];
  readonly firesOn: DayRule;
  readonly months: readonly number[];
  /** Unset: every year. */
  readonly years?: readonly number[];
}

const PRESETS: ReadonlyMap<string, string> = new Map([
  ['@YEARLY', '0 0 0 1 1 *'],
  ['@MONTHLY', '0 0 0 1 * *'],
  ['@WEEKLY', '0 0 0 * * 0'],
  ['@DAILY', '0 0 0 * * *'],
  ['@HOURLY', '0 0 * * * *'],
  ['@MINUTELY', '0 * * * * *'],
  ['@SECONDLY', '* * * * * *'],
  ['@WEEKDAYS', '0 0 0 * * 1-5'],
  ['@WEEKENDS', '0 0 0 * * 0,6'],
]);

const LONGEST_EXPRESSION = 1000;

/** With a `?`, follows Quartz; without, the `cron` package behind `@Cron`. Throws an error that says what is wrong. */
export function parseCron(expression: string): CronExpression {
  if (expression.length > LONGEST_EXPRESSION) throw new Error(`it is longer than ${LONGEST_EXPRESSION} characters`);
  const typed = expression.trim().replace(/\s+/g, ' ').toUpperCase();
  const text = PRESETS.get(typed) ?? typed;
  const wide = /[\uff01-\uff5e、]/.exec(text)?.[0];
  if (wide) throw new Error(`"${wide}" is a full-width character; type "${wide.normalize('NFKC').replace('、', ',')}"`);

  const dialect = text.includes('?') ? 'quartz' : 'unix';
  const [second, minute, hour, day, month, weekday, year = '*'] = splitFields(text, dialect);
  return {
    text,
    dialect,
    seconds: parseField(second, FIELDS.second, dialect),
    minutes: parseField(minute, FIELDS.minute, dialect),
    hours: parseField(hour, FIELDS.hour, dialect),
    months: parseField(month, FIELDS.month, dialect),
    firesOn: dialect === 'quartz' ? quartzDayRule(day, weekday) : unixDayRule(day, weekday),
    years: year === '*' ? undefined : parseField(year, FIELDS.year, dialect),
  };
}

type Fields = [
  second: string,
  minute: string,
  hour: string,
  day: string,
  month: string,
  weekday: string,
  year?: string,
];

export function splitFields(text: string, dialect: CronDialect): Fields {
  const fields = text.split(' ').filter(Boolean);
  if (dialect === 'unix' && fields.length === 5) return ['0', ...fields] as Fields;
  if (fields.length === 6 || (dialect === 'quartz' && fields.length === 7)) return fields as Fields;
  const expected =
    dialect === 'quartz'
      ? 'with a "?" it needs 6 or 7 (second minute hour day month weekday [year]), such as "0 0/5 * * * ?"'
      : 'without a "?" it needs 5 or 6 ([second] minute hour day month weekday), such as "*/5 * * * *"';
  throw new Error(`it has ${fields.length} ${fields.length === 1 ? 'field' : 'fields'}, but ${expected}`);
}
