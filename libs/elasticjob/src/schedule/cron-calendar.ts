import type { CronExpression } from './cron-expression.js';
import { DAY } from './time-zone.js';

/** A fifth Monday in February, the rarest date that a cron can name, is at most 40 years away. */
const YEARS_SEARCHED = 41;

/** Matches a cron against wall time, which knows no zones and no clock changes. */
export class CronCalendar {
  constructor(private readonly cron: CronExpression) {}

  /** The first matching wall time at or after this one. */
  firstFrom(wallTime: number): number | undefined {
    const from = Math.ceil(wallTime / 1000) * 1000;
    const today = Math.floor(from / DAY) * DAY;
    const laterToday = this.firstTimeOfDay((from - today) / 1000);
    const day = this.firstDay(laterToday === undefined ? today + DAY : today);
    if (day === undefined) return undefined;
    return day + 1000 * ((day === today ? laterToday : this.firstTimeOfDay(0)) ?? 0);
  }

  private firstTimeOfDay(fromSecond: number): number | undefined {
    const { hours, minutes, seconds } = this.cron;
    for (const hour of hours) {
      if (hour * 3600 + 3599 < fromSecond) continue;
      for (const minute of minutes) {
        const start = hour * 3600 + minute * 60;
        if (start + 59 < fromSecond) continue;
        for (const second of seconds) if (start + second >= fromSecond) return start + second;
      }
    }
    return undefined;
  }

  private firstDay(from: number): number | undefined {
    const { years, months, firesOn } = this.cron;
    const date = new Date(from);
    const [fromYear, fromMonth] = [date.getUTCFullYear(), date.getUTCMonth() + 1];
    for (let year = fromYear; year <= (years?.at(-1) ?? fromYear + YEARS_SEARCHED); year++) {
      if (years && !years.includes(year)) continue;
      for (const month of months) {
        if (year === fromYear && month < fromMonth) continue;
        const [start, end] = [Date.UTC(year, month - 1), Date.UTC(year, month)];
        for (let day = Math.max(start, from); day < end; day += DAY) {
          if (firesOn((day - start) / DAY + 1, weekdayOf(day), (end - start) / DAY)) return day;
        }
      }
    }
    return undefined;
  }
}

/** Sunday is 0. The epoch began on a Thursday. */
export function weekdayOf(wallTime: number): number {
  return (((Math.floor(wallTime / DAY) + 4) % 7) + 7) % 7;
}
