import { describeOutcome } from '../history/describe-event.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { describeError } from '../support/describe-error.js';
import type { Logger } from '../support/logger.js';
import type { JobErrorHandler } from './alert.js';
import type { Topic } from './incident.js';
import type { Incidents } from './incidents.js';
import type { Routes } from './routes.js';

const ENDED_BY_ANY_RUN: readonly Topic[] = ['overdue', 'missed'];
const ENDED_BY_SUCCESS: readonly Topic[] = [...ENDED_BY_ANY_RUN, 'failing'];

/** Writes the one log line of a bad outcome, and opens or clears its incident. */
export function reportOutcome(outcome: ShardOutcome, routes: Routes, incidents: Incidents, logger: Logger): void {
  const { status, jobName, shardingItem, error } = outcome;
  if (outcome.attempt > 0) {
    const ended = status === 'succeeded' ? ENDED_BY_SUCCESS : ENDED_BY_ANY_RUN;
    incidents.clear(ended, jobName, shardingItem, outcome.shardingTotalCount);
  }
  if (status === 'succeeded' || status === 'skipped' || status === 'cancelled') return;

  const { ignore, handler } = routes.handlingOf(jobName);
  if (ignore && status !== 'missed') return;
  const line = describeOutcome(outcome).replace(/\p{Cc}+/gu, ' ');
  if (status === 'missed' || !outcome.final) logger.warn(line);
  else if (handler) void callHandler(handler, outcome, line, logger);
  else logger.error(line, error?.stack);

  const detail = error?.stack ? `${line}\n\n${error.stack}` : line;
  if (outcome.final) incidents.report({ kind: status, jobName, item: shardingItem, detail });
}

async function callHandler(
  handler: JobErrorHandler,
  outcome: ShardOutcome,
  line: string,
  logger: Logger,
): Promise<void> {
  const { message = line, stack } = outcome.error ?? {};
  try {
    await handler.handleException(outcome.jobName, Object.assign(new Error(message), stack && { stack }));
  } catch (error) {
    logger.error(`${line}. Its error handler failed too: ${describeError(error).message}`, stack);
  }
}
