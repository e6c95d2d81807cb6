import type { Subscription } from 'rxjs';
import { describeEvent, describeOutcome } from './describe-event.js';
import type { JobFilter } from './job-filter.js';
import type { ObservedInstance } from './observed-instance.js';

/** History as one log line per outcome or event. */
export function logHistory({ events, logger }: ObservedInstance, filter: JobFilter): Subscription {
  return events.events$.subscribe((event) => {
    if (!filter.coversEvent(event)) return;
    if (event.type === 'run-finished') {
      const { outcome } = event;
      logger.log(`${describeOutcome(outcome)} [${outcome.finishedAt - outcome.startedAt} ms]`);
    } else if (event.type === 'operation') {
      logger.log(`${event.actor}${event.jobName ? `, on "${event.jobName}"` : ''}: ${describeEvent(event)}`);
    } else {
      const line = describeEvent(event);
      if (line) logger.log(line);
    }
  });
}
