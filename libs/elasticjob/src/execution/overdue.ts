import type { StoredPlan } from '../cluster/plan-store.js';

const LEAST_DEFAULT = 60_000;
const DEFAULT_PERIODS = 5;
/** How long a handler may take to return once it is aborted. */
export const ABORT_ALLOWANCE = 1000;

/** When a run that started at this time is overdue. Infinity for a job with no schedule, threshold or timeout. */
export function overdueAt({ plan, timeline }: StoredPlan, startedAt: number): number {
  const { warnAfterMilliseconds, timeoutMilliseconds = Infinity, fixedDelayMilliseconds } = plan.settings;
  const ignoresTimeout = startedAt + timeoutMilliseconds + ABORT_ALLOWANCE;
  if (warnAfterMilliseconds !== undefined) return Math.min(startedAt + warnAfterMilliseconds, ignoresTimeout);
  // A stream or a resumable job is meant to outlast its periods.
  if (plan.settings.resumable || plan.settings.props['streaming.process']?.toLowerCase() === 'true')
    return ignoresTimeout;
  let time = startedAt;
  for (let period = 0; period < DEFAULT_PERIODS && time < Infinity; period++) {
    time = fixedDelayMilliseconds ? time + fixedDelayMilliseconds : (timeline.next(time) ?? Infinity);
  }
  return Math.min(Math.max(time, startedAt + LEAST_DEFAULT), ignoresTimeout);
}
