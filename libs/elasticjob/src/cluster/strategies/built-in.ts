import { allocateEvenly, rotate, spreadByName } from './allocate.js';
import { balancedStrategy } from './balanced.js';
import { consistentHashStrategy } from './consistent-hash.js';
import {
  AverageAllocationJobShardingStrategy,
  OdevitySortByNameJobShardingStrategy,
  RotateServerByNameJobShardingStrategy,
} from './elasticjob-strategies.js';
import type { JobShardingStrategy } from './job-sharding-strategy.js';
import { builtInStrategyName } from './strategy-names.js';

/** The average allocation, except that jobs with fewer shards than instances do not all land on the oldest. */
const defaultStrategy: JobShardingStrategy = {
  sharding: (instances, jobName, total) =>
    allocateEvenly(total < instances.length ? spreadByName(instances, jobName) : instances, total),
};

/** The strategy of that name, the default one for no name, or undefined for a name that is not built in. */
export function builtInStrategy(name: string | undefined, random: () => number): JobShardingStrategy | undefined {
  if (name === undefined) return defaultStrategy;
  switch (builtInStrategyName(name)) {
    case 'AVG_ALLOCATION':
      return new AverageAllocationJobShardingStrategy();
    case 'ODEVITY':
      return new OdevitySortByNameJobShardingStrategy();
    case 'ROUND_ROBIN':
      return new RotateServerByNameJobShardingStrategy();
    case 'BALANCED':
      return balancedStrategy;
    case 'CONSISTENT_HASH':
      return consistentHashStrategy;
    case 'SINGLE_SHARDING_BALANCE':
      return {
        everyFiring: true,
        sharding: (instances, jobName, total, hints) =>
          allocateEvenly(rotate(spreadByName(instances, jobName), hints?.round ?? 0), total),
      };
    case 'RANDOM':
      return {
        everyFiring: true,
        sharding: (instances, _jobName, total) =>
          allocateEvenly(rotate(instances, Math.floor(random() * instances.length)), total),
      };
    case 'FIRST':
      return { sharding: (instances, _jobName, total) => allocateEvenly(instances.slice(0, 1), total) };
    case 'LAST':
      return { sharding: (instances, _jobName, total) => allocateEvenly(instances.slice(-1), total) };
    case undefined:
      return undefined;
  }
}
