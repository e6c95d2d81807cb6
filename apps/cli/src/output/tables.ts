import { formatDuration } from '../../../../libs/console/src/format/time.js';
import type { HistoryRow } from '../../../../libs/elasticjob/src/history/history.js';
import type { JobSummary } from '../../../../libs/elasticjob/src/operations/views.js';
import { table, timeCell } from './table.js';

export function scheduleOf({ cron, fixedRateMilliseconds, fixedDelayMilliseconds, dependsOn }: JobSummary): string {
  if (fixedRateMilliseconds) return `every ${formatDuration(fixedRateMilliseconds)}`;
  if (fixedDelayMilliseconds) return `${formatDuration(fixedDelayMilliseconds)} after each run`;
  return cron ?? (dependsOn.length > 0 ? `after ${dependsOn.join(', ')}` : 'when triggered');
}

export const statusOf = ({ status, paused }: JobSummary): string =>
  paused && status !== 'paused' ? `${status}, paused` : status;

export const whyOf = (run: HistoryRow | undefined): string | undefined => run?.error?.message ?? run?.reason;

export function jobTable(jobs: readonly JobSummary[]): string {
  return table(jobs, {
    JOB: (job) => job.name,
    STATUS: statusOf,
    RUNTIME: (job) => job.runtime,
    SCHEDULE: scheduleOf,
    SHARDS: (job) => job.shardingTotalCount,
    INSTANCES: (job) => job.instanceCount,
    NEXT: (job) => timeCell(job.nextFireTime, job.timeZone),
  });
}

export function runTable(runs: readonly HistoryRow[]): string {
  return table(runs, {
    SCHEDULED: (run) => timeCell(run.scheduledTime),
    JOB: (run) => run.jobName,
    SHARD: (run) => run.shardingItem,
    STATUS: (run) => run.status,
    ATTEMPT: (run) => run.attempt,
    TOOK: (run) => (run.attempt > 0 && run.finishedAt ? formatDuration(run.finishedAt - run.startedAt) : undefined),
    INSTANCE: (run) => run.instanceId,
    WHY: whyOf,
  });
}
