import { CronCalendar } from './cron-calendar.js';
import type { CronExpression } from './cron-expression.js';
import type { Schedule } from './schedule.js';
import { DAY, HOUR, type TimeZone } from './time-zone.js';

const LONGEST_REPEAT = 3 * HOUR;

/**
 * A cron in a zone. Across a clock change, a job at a fixed hour runs once: at the change if its time is skipped, and
 * on the first pass if its time comes twice. A job that fires through three or more hours in a row keeps its pace in
 * those hours instead: it makes up for no skipped time, and fires on both passes.
 */
export class CronSchedule implements Schedule {
  private readonly calendar: CronCalendar;

  constructor(
    private readonly cron: CronExpression,
    private readonly zone: TimeZone,
  ) {
    this.calendar = new CronCalendar(cron);
  }

  next(time: number): number | undefined {
    // Each turn looks for a match from `earliest` on, for as long as the offset stays what it is at `position`.
    let position = Math.floor(time);
    let earliest = position + 1;
    for (;;) {
      const offset = this.zone.offsetAt(position);
      const wallTime = this.calendar.firstFrom(earliest + offset) ?? Infinity;
      const candidate = wallTime - offset;
      const change = this.zone.changeBetween(position, Math.min(candidate, position + DAY));

      if (change !== undefined) {
        const skipped = wallTime < change + this.zone.offsetAt(change);
        if (skipped && !this.keepsPace(wallTime)) return change;
        position = earliest = change;
      } else if (candidate === Infinity) {
        return undefined;
      } else if (candidate > position + DAY) {
        // Changes in the quiet time between do not matter: go on from shortly before the match.
        position = Math.max(position + DAY, candidate - 2 * DAY);
        earliest = position + 1;
      } else if (this.isSecondPass(candidate, offset) && !this.keepsPace(wallTime)) {
        position = candidate;
        earliest = position + 1;
      } else {
        return candidate;
      }
    }
  }

  private isSecondPass(time: number, offset: number): boolean {
    const setBack = this.zone.offsetAt(time - LONGEST_REPEAT) - offset;
    return setBack > 0 && this.zone.offsetAt(time - setBack) !== offset;
  }

  private keepsPace(wallTime: number): boolean {
    const hour = new Date(wallTime).getUTCHours();
    const fires = (distance: number): boolean => this.cron.hours.includes((hour + distance + 24) % 24);
    return (fires(-2) && fires(-1)) || (fires(-1) && fires(1)) || (fires(1) && fires(2));
  }
}
