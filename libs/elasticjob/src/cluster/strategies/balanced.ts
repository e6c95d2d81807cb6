import { spreadByName } from './allocate.js';
import type { JobInstance, JobShardingStrategy, ShardingHints } from './job-sharding-strategy.js';

interface Share {
  readonly instance: JobInstance;
  readonly otherLoad: number;
  /** The items that it has now, and would rather keep. */
  readonly held: readonly number[];
  quota: number;
}

/** Loads this close are equal: sums of fractions differ in their last bits. */
const TOLERANCE = 1e-9;

/** Evens out load per unit of weight across all jobs, and moves only the shards that this requires. */
export const balancedStrategy: JobShardingStrategy = {
  sharding(instances, jobName, shardingTotalCount, hints?: ShardingHints): Map<string, number[]> {
    if (instances.length === 0) return new Map();
    const shares = spreadByName(instances, jobName).map((instance): Share => ({
      instance,
      otherLoad: hints?.otherLoad.get(instance.id) ?? 0,
      held: (hints?.previous.get(instance.id) ?? []).filter((item) => item < shardingTotalCount),
      quota: 0,
    }));
    for (let given = 0; given < shardingTotalCount; given++) leastLoaded(shares, hints?.load ?? 1).quota++;

    const free = new Set(Array(shardingTotalCount).keys());
    const kept = shares.map(({ held, quota }) => held.slice(0, quota).filter((item) => free.delete(item)));
    const moving = [...free];
    return new Map(
      shares.map(({ instance, quota }, position) => {
        const own = kept[position] ?? [];
        return [instance.id, [...own, ...moving.splice(0, quota - own.length)].sort((a, b) => a - b)];
      }),
    );
  },
};

/** Who is best off with one more shard. Among equals, one that already holds it. */
function leastLoaded(shares: readonly Share[], load: number): Share {
  const burden = ({ otherLoad, quota, instance }: Share): number => (otherLoad + (quota + 1) * load) / instance.weight;
  const wouldKeep = ({ held, quota }: Share): boolean => quota < held.length;
  return shares.reduce((best, share) => {
    const difference = burden(share) - burden(best);
    const better = Math.abs(difference) < TOLERANCE ? wouldKeep(share) && !wouldKeep(best) : difference < 0;
    return better ? share : best;
  });
}
