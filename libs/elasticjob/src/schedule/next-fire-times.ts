import { ElasticJobError } from '../support/errors.js';
import { LIMITS } from '../support/limits.js';
import { createCronSchedule } from './create-schedule.js';

export interface NextFireTimesOptions {
  /** An IANA name, or an offset such as `GMT+8`. Default: this process's zone. */
  timeZone?: string;
  /** Default: now. */
  from?: Date | number;
  /** Default: 5. */
  count?: number;
}

/** A cron's fire times strictly after `from`; fewer than `count` if it ends. Throws on a bad expression or zone. */
export function nextFireTimes(cron: string, { timeZone, from, count = 5 }: NextFireTimesOptions = {}): Date[] {
  if (!Number.isInteger(count) || count < 0 || count > LIMITS.fireTimes) {
    throw new ElasticJobError(
      count > LIMITS.fireTimes ? 'LIMIT_EXCEEDED' : 'INVALID_ARGUMENT',
      `count cannot be ${count}: expected a whole number from 0 to ${LIMITS.fireTimes}.`,
    );
  }
  let time: number | undefined = new Date(from ?? Date.now()).getTime();
  if (Number.isNaN(time)) throw new ElasticJobError('INVALID_ARGUMENT', 'from is not a valid date.');

  const schedule = createCronSchedule(cron, timeZone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone);
  const times: Date[] = [];
  while (times.length < count && (time = schedule.next(time)) !== undefined) times.push(new Date(time));
  return times;
}
