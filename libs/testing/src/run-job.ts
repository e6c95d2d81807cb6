import { type JobOptions, resolveJob } from '../../elasticjob/src/config/job-options.js';
import type { RunControl } from '../../elasticjob/src/execution/job-handler.js';
import type { ShardingContext } from '../../elasticjob/src/execution/sharding-context.js';
import { isClassJob, JOB_METHODS, runClassJob } from '../../elasticjob/src/execution/types/class-job.js';
import type { DeclaringClass } from '../../elasticjob/src/nest/declarations.js';
import { decoratedJobs } from '../../elasticjob/src/nest/job-names.js';
import { ElasticJobError } from '../../elasticjob/src/support/errors.js';
import { createShardingContext, type ShardingContextOptions, type TestShardingContext } from './sharding-context.js';

/** Options of `runJob`. They replace those of the job's decorator. */
export interface RunJobOptions extends ShardingContextOptions, Pick<JobOptions, 'shardingItemParameters'> {
  /** For a job on a method. */
  method?: string;
}

/**
 * Runs a job's instance with no cluster: each shard in turn, or only `shardingItem`. Rejects with the first error.
 * Resolves to the shards' contexts, which hold what the job logged, reported and saved.
 */
export async function runJob(job: object, options: RunJobOptions = {}): Promise<TestShardingContext[]> {
  const { method, shardingTotalCount, shardingItemParameters, props, ...given } = options;
  const declared = decoratedJobs(job.constructor as DeclaringClass, {}).find((each) => each.method === method);
  const { name, settings, localProps } = resolveJob(declared?.name ?? 'testJob', declared?.options, {
    shardingTotalCount,
    shardingItemParameters,
    props,
  });
  const items = given.shardingItem === undefined ? Array(settings.shardingTotalCount).keys() : [given.shardingItem];
  const scheduledTime = new Date();

  const contexts: TestShardingContext[] = [];
  for (const shardingItem of items) {
    const context = createShardingContext({
      jobName: name,
      shardingTotalCount: settings.shardingTotalCount,
      shardingParameter: settings.shardingItemParameters[shardingItem],
      jobParameter: settings.jobParameter,
      timeZone: settings.timeZone,
      props: { ...settings.props, ...localProps },
      scheduledTime,
      ...given,
      shardingItem,
    });
    await runShard(job, method, context);
    contexts.push(context);
  }
  return contexts;
}

function runShard(job: object, method: string | undefined, context: ShardingContext): unknown {
  const control: RunControl = { shouldYield: () => context.signal.aborted, guardProcessGroup: () => () => undefined };
  if (method === undefined && isClassJob(job)) return runClassJob(job, context, control);
  const run: unknown = method && Reflect.get(job, method);
  if (typeof run === 'function') return run.call(job, context);
  const needs = method ? `${method}()` : `${JOB_METHODS}, or the option "method"`;
  throw new ElasticJobError('INVALID_ARGUMENT', `runJob needs an instance with ${needs}`);
}
