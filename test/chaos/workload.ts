import type { JobOptions } from 'nestjs-elasticjob';

/** A job's shards, with item parameters that name the layout. */
export function layout(name: string, shardingTotalCount: number) {
  const shardingItemParameters = Array.from({ length: shardingTotalCount }, (_, item) => `${name}/${item}`);
  return { shardingTotalCount, shardingItemParameters };
}

const MIX: Record<string, JobOptions> = {
  plain: {},
  failover: { failover: true, props: { milliseconds: 300 } },
  retry: { retry: { attempts: 3, backoffMilliseconds: 100 }, props: { milliseconds: 20, failEvery: 4 } },
  resumable: { resumable: true, props: { milliseconds: 500, steps: 5 } },
  everyFiring: { misfire: 'all', failover: true, props: { milliseconds: 10 } },
  noMisfire: { misfire: false, props: { milliseconds: 1200 } },
  replaced: { misfire: 'replace', props: { milliseconds: 1500 } },
  windowed: { misfire: 'all', misfireWindowMilliseconds: 2000, props: { milliseconds: 100 } },
  hooked: { jobListenerTypes: 'FiringHooks', failover: true, props: { milliseconds: 50 } },
};

/** The long and the costly jobs get fewer shards, so that most slots are ones that really run. */
const SHARES: Record<string, number> = { plain: 4, failover: 3, everyFiring: 3, retry: 2, windowed: 2 };

export const JOB_NAMES = Object.keys(MIX);

export const MAY_RESTART = JOB_NAMES.filter((name) => MIX[name]!.failover || MIX[name]!.resumable || MIX[name]!.retry);

/** How many shards a job has, of about this many in all. */
export function shardsOf(jobName: string, shards: number): number {
  const allShares = JOB_NAMES.reduce((sum, name) => sum + (SHARES[name] ?? 1), 0);
  return Math.ceil((shards * (SHARES[jobName] ?? 1)) / allShares);
}

export function mixedJobs(shards: number): Record<string, JobOptions> {
  const common = { elasticJobClass: 'WorkJob', cron: '* * * * * ?' };
  return Object.fromEntries(
    JOB_NAMES.map((name) => [name, { ...common, ...MIX[name], ...layout('first', shardsOf(name, shards)) }]),
  );
}
