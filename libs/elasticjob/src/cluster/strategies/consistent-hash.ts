import { scatter } from './allocate.js';
import { hashJobName } from './job-name-hash.js';
import type { JobShardingStrategy } from './job-sharding-strategy.js';

/**
 * Weighted rendezvous hashing: each shard goes to the instance that scores highest for it. So a shard moves only when
 * its instance leaves, or to one that has just joined.
 */
export const consistentHashStrategy: JobShardingStrategy = {
  sharding(instances, jobName, shardingTotalCount): Map<string, number[]> {
    const bidders = instances.map(({ id, weight }) => ({
      id,
      weight,
      seed: scatter(hashJobName(`${jobName}/${id}`)),
      items: [] as number[],
    }));
    for (let item = 0; item < shardingTotalCount; item++) {
      const itemHash = scatter(item + 1);
      const scores = bidders.map(({ seed, weight }) => -weight / Math.log((scatter(seed ^ itemHash) + 0.5) / 2 ** 32));
      bidders[scores.indexOf(Math.max(...scores))]?.items.push(item);
    }
    return new Map(bidders.map(({ id, items }) => [id, items]));
  },
};
