import { countByStatus, isUnhealthy, mostUrgentFirst } from '../../../../libs/console/src/clusters/job-search.js';
import { cronInWords } from '../../../../libs/console/src/format/cron-words.js';
import { formatDuration } from '../../../../libs/console/src/format/time.js';
import type { JobOperations } from '../../../../libs/elasticjob/src/operations/job-operations.js';
import type { InstanceView, JobDetail, ShardView } from '../../../../libs/elasticjob/src/operations/views.js';
import type { GlobalOptions } from '../arguments.js';
import { withOperations } from '../connect.js';
import { EXIT } from '../exit-codes.js';
import { print } from '../output/print.js';
import { grid, table, timeCell } from '../output/table.js';
import { jobTable, scheduleOf, statusOf, whyOf } from '../output/tables.js';

function stateOf({ state, paused, run }: ShardView): string {
  const progress = run?.progress && `${run.progress.done}/${run.progress.total}`;
  return [state, progress, run?.overdue && 'overdue', paused && 'paused'].filter(Boolean).join(', ');
}

function describeJob(job: JobDetail, queued: number): string {
  const facts = [
    ['Job', job.name],
    ['Description', job.description],
    ['Runtime', job.runtime],
    ['Status', statusOf(job)],
    ['Problem', job.problem],
    ['Overdue since', timeCell(job.overdueSince, job.timeZone)],
    ['Schedule', job.cron ? `${job.cron} (${cronInWords(job.cron)}), ${job.timeZone}` : scheduleOf(job)],
    ['Next', timeCell(job.nextFireTime, job.timeZone)],
    ['Leader', job.leader],
    ['Edited', job.edited.join(', ')],
    ['Queued triggers', queued],
  ];
  const shards = table(job.shards, {
    SHARD: (shard) => shard.item,
    PARAMETER: (shard) => shard.parameter,
    INSTANCE: (shard) => shard.instanceId,
    STATE: stateOf,
    LAST: (shard) => shard.lastOutcome?.status,
    FINISHED: (shard) => timeCell(shard.lastOutcome?.finishedAt, job.timeZone),
    WHY: (shard) => whyOf(shard.lastOutcome),
  });
  return `${grid(facts.filter(([, value]) => value))}\n\n${shards}`;
}

function instanceTable(instances: InstanceView[]): string {
  return table(instances, {
    INSTANCE: ({ id }) => id,
    STATE: ({ skewed, paused }) => (skewed ? 'clock is off' : paused ? 'drained' : 'working'),
    HOST: ({ host }) => host,
    VERSION: ({ version }) => version,
    ZONE: ({ zone }) => zone,
    SHARDS: ({ shards }) => Object.values(shards).flat().length,
    CPU: ({ usage }) => usage && `${Math.round(usage.cpuPercent)}%`,
    MEMORY: ({ usage }) => usage && `${Math.round(usage.memoryBytes / 2 ** 20)} MB`,
    'LOOP DELAY': ({ usage }) => usage && formatDuration(usage.eventLoopDelayMilliseconds),
  });
}

async function showJob(options: GlobalOptions, operations: JobOperations, name: string): Promise<boolean> {
  const job = await operations.get(name);
  const queued = job.runtime === 'node' && job.status !== 'unreadable' ? await operations.queued(name) : [];
  print(options, { ...job, queued }, () => describeJob(job, queued.length));
  return !isUnhealthy(job);
}

async function showCluster(options: GlobalOptions, operations: JobOperations): Promise<boolean> {
  const [jobs, instances] = await Promise.all([operations.list(), operations.instances()]);
  const counts = countByStatus(jobs);
  const unhealthy = mostUrgentFirst(jobs.filter(isUnhealthy));
  const summary = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
  print(options, { counts, unhealthy, instances }, () =>
    [
      `Jobs: ${summary.join(', ') || 'none'}`,
      ...(unhealthy.length > 0 ? [jobTable(unhealthy)] : []),
      instances.length > 0 ? instanceTable(instances) : 'No instance is running.',
    ].join('\n\n'),
  );
  // An empty namespace is more likely a mistyped one than a healthy one.
  return jobs.length > 0 && unhealthy.length === 0 && !instances.some(({ skewed }) => skewed);
}

export function status(options: GlobalOptions & { check?: boolean }, job?: string): Promise<number> {
  return withOperations(options, { history: false }, async (operations) => {
    const healthy = await (job === undefined ? showCluster(options, operations) : showJob(options, operations, job));
    return options.check && !healthy ? EXIT.failed : EXIT.done;
  });
}
