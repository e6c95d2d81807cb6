import { createSchedule } from '../schedule/create-schedule.js';
import { compilePausePeriods } from '../schedule/pause-periods.js';
import type { Schedule } from '../schedule/schedule.js';
import { copyWith } from '../support/copy-with.js';
import type { Period } from './plan.js';

/** Counting every second of a long outage would block the event loop. */
const MOST_COUNTED = 1000;

interface CompiledPeriod extends Period {
  readonly until: number;
  readonly schedule: Schedule | undefined;
  readonly inPausePeriod: (time: number) => boolean;
  readonly pausedItemSet: ReadonlySet<number>;
}

export interface FireTimes {
  readonly first: number;
  readonly last: number;
  readonly count: number;
}

/** A job's fire times and pauses over time. Each time is judged by the rules of its own period, so all shards agree. */
export class Timeline {
  private readonly periods: CompiledPeriod[];
  /** All shards of a job ask the same questions in a row. */
  private lastNext?: { after: number; time: number | undefined };
  private lastSpan?: FireTimes & { limit: number };

  /** Throws when a period's rules cannot be read. */
  constructor(periods: readonly Period[]) {
    this.periods = periods.map((period, index) =>
      copyWith(period, {
        until: periods[index + 1]?.from ?? Infinity,
        schedule: createSchedule(period),
        inPausePeriod: compilePausePeriods(period.pausePeriods, period.timeZone),
        pausedItemSet: new Set(period.pausedItems),
      }),
    );
  }

  periodAt(time: number): CompiledPeriod {
    return this.periods.findLast(({ from }) => from <= time) ?? this.periods[0]!;
  }

  /** The first fire time after `after`. A fixed delay counts from `restedAt`, and has no time without it. */
  next(after: number, restedAt?: number): number | undefined {
    if (this.lastNext?.after === after) return this.lastNext.time;
    let time: number | undefined;
    let sameForAllShards = true;
    for (const { from, until, schedule, fixedDelayMilliseconds } of this.periods) {
      if (until <= after + 1) continue;
      const earliest = Math.max(after + 1, from);
      if (fixedDelayMilliseconds === undefined) time = schedule?.next(earliest - 1);
      else {
        sameForAllShards = false;
        time = restedAt === undefined ? undefined : Math.max(earliest, restedAt + fixedDelayMilliseconds);
      }
      if (time !== undefined && time < until) break;
      time = undefined;
    }
    if (sameForAllShards) this.lastNext = { after, time };
    return time;
  }

  dueAt(time: number): number {
    return time + this.periodAt(time).delay;
  }

  /** The fire time `first` and those after it up to `limit`. With `holds`, only as far as that is true of each. */
  span(first: number, limit: number, holds?: (time: number) => boolean): FireTimes {
    if (!holds && this.lastSpan?.first === first && this.lastSpan.limit === limit) return this.lastSpan;
    let [last, count] = [first, 1];
    for (let time = this.next(last); time !== undefined && time <= limit; time = this.next(last)) {
      if (holds && (count === MOST_COUNTED || !holds(time))) break;
      if (count === MOST_COUNTED) {
        last = this.latest(time, limit);
        break;
      }
      [last, count] = [time, count + 1];
    }
    if (!holds) this.lastSpan = { first, last, count, limit };
    return { first, last, count };
  }

  /** Why this item does not run at this moment, if it does not. */
  pauseAt(time: number, item?: number): 'paused' | 'pause period' | undefined {
    const period = this.periodAt(time);
    if (pauses(period, item)) return 'paused';
    return period.inPausePeriod(time) ? 'pause period' : undefined;
  }

  /** The end of the last pause of this item that overlaps the range. */
  endOfLastPause(from: number, to: number, item: number): number | undefined {
    return this.periods.findLast((period) => period.from <= to && period.until > from && pauses(period, item))?.until;
  }

  /** The last fire time up to `limit`, by bisection from one that is known. */
  private latest(known: number, limit: number): number {
    let [found, noneAfter] = [known, limit];
    while (found < noneAfter) {
      const middle = Math.floor((found + noneAfter) / 2);
      const time = this.next(middle);
      if (time !== undefined && time <= limit) found = time;
      else noneAfter = middle;
    }
    return found;
  }
}

function pauses(period: CompiledPeriod, item: number | undefined): boolean {
  return period.paused || (item !== undefined && period.pausedItemSet.has(item));
}
