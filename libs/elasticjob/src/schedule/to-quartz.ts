import { parseUnixDays } from './cron-days.js';
import { parseCron, splitFields } from './cron-expression.js';
import { FIELDS, WEEKDAY_NAMES } from './cron-field.js';

/** The same times in Quartz's dialect, for Java's tools. Undefined when both day fields are used, which it cannot say. */
export function toQuartz(expression: string): string | undefined {
  const cron = parseCron(expression);
  if (cron.dialect === 'quartz') return cron.text;

  const [second, minute, hour, day, month, weekday] = splitFields(cron.text, 'unix');
  const { days, weekdays } = parseUnixDays(day, weekday);
  if (days && weekdays) return undefined;
  return [
    portable(second, cron.seconds, FIELDS.second.most),
    portable(minute, cron.minutes, FIELDS.minute.most),
    portable(hour, cron.hours, FIELDS.hour.most),
    weekdays ? '?' : days ? portable(day, [...days], FIELDS.day.most) : '*',
    portable(month, cron.months, FIELDS.month.most),
    weekdays ? WEEKDAY_NAMES.filter((_, index) => weekdays.has(index)).join(',') : '?',
  ].join(' ');
}

/** Quartz refuses a step beyond the field's range, and ignores one after a name. Those fields are spelled out. */
function portable(text: string, values: readonly number[], most: number): string {
  const steps = [...text.matchAll(/\/(\d+)/g)].map(([, step]) => Number(step));
  return steps.some((step) => step > most || /[A-Z]/.test(text)) ? values.join(',') : text;
}
