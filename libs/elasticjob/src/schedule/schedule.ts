/** A series of fire times, in epoch milliseconds. */
export interface Schedule {
  /** The first fire time strictly after `time`, or undefined when there is no more. */
  next(time: number): number | undefined;
}

/**
 * A time at which scheduled firings are skipped, in the job's zone. All parts given must match.
 * A range that crosses midnight belongs to the date and weekday on which it begins.
 */
export interface PausePeriod {
  /** `'12-24'`, `'2027-12-24'`, or an inclusive range such as `'12-24..01-02'`. */
  dates?: string[];
  /** `'SAT'`, or a range such as `'MON-FRI'`. */
  weekdays?: string[];
  /** `'23:00-01:00'`. The end is not included. */
  times?: string[];
}
