import type { ResolvedTracingOptions } from '../config/tracing-options.js';
import { jobFilter } from './job-filter.js';
import { logHistory } from './log-history.js';
import type { ObservedInstance } from './observed-instance.js';
import type { Recording } from './recording.js';

/** Starts recording. Rejects on a bad URL or a missing driver, and never waits for the database. */
export async function openHistory(
  options: ResolvedTracingOptions | undefined,
  instance: ObservedInstance,
): Promise<Recording> {
  if (options?.type === 'RDB') {
    // Kysely is large, so only those who use it load it.
    const { openSqlHistory } = await import('./sql/sql-history.js');
    return openSqlHistory(options, instance);
  }
  const subscription = options && logHistory(instance, jobFilter(options));
  return { droppedRows: () => 0, close: () => Promise.resolve(subscription?.unsubscribe()) };
}
