import { ElasticJobError } from '../support/errors.js';
import { parseCron } from './cron-expression.js';
import { CronSchedule } from './cron-schedule.js';
import type { Schedule } from './schedule.js';
import { findTimeZone } from './time-zone.js';

export interface ScheduleSettings {
  readonly cron?: string;
  readonly fixedRateMilliseconds?: number;
  readonly timeZone: string;
}

/** Thousands of jobs share a few expressions, and each is read again whenever its plan changes. */
const compiled = new Map<string, Schedule>();
const MOST_COMPILED = 1000;

/** The job's fire times, or undefined when the calendar does not decide them. */
export function createSchedule({ cron, fixedRateMilliseconds, timeZone }: ScheduleSettings): Schedule | undefined {
  if (cron !== undefined) return createCronSchedule(cron, timeZone);
  if (fixedRateMilliseconds === undefined) return undefined;
  // Counted from the epoch, so that every instance finds the same times with nothing stored.
  return { next: (time) => (Math.floor(time / fixedRateMilliseconds) + 1) * fixedRateMilliseconds };
}

/** Throws INVALID_ARGUMENT for a bad expression or zone. */
export function createCronSchedule(cron: string, timeZone: string): Schedule {
  const key = JSON.stringify([cron, timeZone]);
  let schedule = compiled.get(key);
  if (!schedule) {
    schedule = new CronSchedule(read('cron', cron, parseCron), read('timeZone', timeZone, findTimeZone));
    if (compiled.size >= MOST_COMPILED) compiled.clear();
    compiled.set(key, schedule);
  }
  return schedule;
}

function read<Parsed>(option: string, text: string, parse: (text: string) => Parsed): Parsed {
  try {
    if (typeof text !== 'string') throw new Error('expected text');
    return parse(text);
  } catch (error) {
    const shown = JSON.stringify(String(text).slice(0, 120));
    throw new ElasticJobError('INVALID_ARGUMENT', `${option} cannot be ${shown}: ${(error as Error).message}.`);
  }
}
