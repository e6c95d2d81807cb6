import type { JobDetail } from '../../../elasticjob/src/operations/views.js';
import { createSchedule } from '../../../elasticjob/src/schedule/create-schedule.js';
import { compilePausePeriods } from '../../../elasticjob/src/schedule/pause-periods.js';

/** A frequent job in a long pause period would otherwise take long to search. */
const MOST_CANDIDATES = 10_000;

/** The next fire times that no pause period skips, before jitter. */
export function upcoming(
  { settings, runtime, timeZone }: Pick<JobDetail, 'settings' | 'runtime' | 'timeZone'>,
  after: number,
  count = 5,
): number[] {
  // Java then uses its JVM's zone, which nothing records.
  if (runtime === 'java' && settings.timeZone === undefined) return [];
  const schedule = createSchedule({ ...settings, timeZone });
  const isPaused = compilePausePeriods(settings.pausePeriods, timeZone);
  const times: number[] = [];
  let time = schedule?.next(after);
  for (let seen = 0; time !== undefined && times.length < count && seen < MOST_CANDIDATES; seen++) {
    if (!isPaused(time)) times.push(time);
    time = schedule?.next(time);
  }
  return times;
}
