// For the page and the command line alike.
import { findTimeZone } from '../../../elasticjob/src/schedule/time-zone.js';

function nameOffset(minutes: number): string {
  if (minutes === 0) return 'UTC';
  const [hours, rest] = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60];
  return `GMT${minutes < 0 ? '-' : '+'}${hours}${rest ? `:${String(rest).padStart(2, '0')}` : ''}`;
}

/** `2027-01-04 19:30:00` and `GMT+8`, which read the same in every language. Default: this machine's zone. */
export function wallTime(time: number, timeZone?: string): { clock: string; zone: string } {
  const offset = timeZone ? findTimeZone(timeZone).offsetAt(time) : new Date(time).getTimezoneOffset() * -60_000;
  const clock = new Date(time + offset).toISOString().slice(0, -5).replace('T', ' ');
  return { clock, zone: nameOffset(Math.round(offset / 60_000)) };
}

export function formatTime(time: number, timeZone?: string): string {
  const { clock, zone } = wallTime(time, timeZone);
  return `${clock} ${zone}`;
}

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

export function formatDuration(milliseconds: number, { locale } = { locale: 'en' }): string {
  const [unit, size] = UNITS.find(([, each]) => milliseconds >= each) ?? ['millisecond', 1];
  const value = Math.max(0, milliseconds) / size;
  return value.toLocaleString(locale, { style: 'unit', unit, maximumFractionDigits: value < 10 ? 1 : 0 });
}
