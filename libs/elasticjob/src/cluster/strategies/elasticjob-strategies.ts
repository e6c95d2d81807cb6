import { allocateEvenly, rotate } from './allocate.js';
import { hashJobName } from './job-name-hash.js';
import type { JobInstance, JobShardingStrategy } from './job-sharding-strategy.js';

/** `AVG_ALLOCATION`: eight shards on three instances are [0, 1, 6], [2, 3, 7] and [4, 5]. */
export class AverageAllocationJobShardingStrategy implements JobShardingStrategy {
  sharding(instances: readonly JobInstance[], _jobName: string, shardingTotalCount: number): Map<string, number[]> {
    return allocateEvenly(instances, shardingTotalCount);
  }
}

/** `ODEVITY`: the average allocation, with the instances reversed when the hash of the job's name is even. */
export class OdevitySortByNameJobShardingStrategy implements JobShardingStrategy {
  sharding(instances: readonly JobInstance[], jobName: string, shardingTotalCount: number): Map<string, number[]> {
    return allocateEvenly(hashJobName(jobName) % 2 === 0 ? instances.toReversed() : instances, shardingTotalCount);
  }
}

/** `ROUND_ROBIN`: the average allocation, with the instances rotated by the hash of the job's name. */
export class RotateServerByNameJobShardingStrategy implements JobShardingStrategy {
  sharding(instances: readonly JobInstance[], jobName: string, shardingTotalCount: number): Map<string, number[]> {
    return allocateEvenly(rotate(instances, Math.abs(hashJobName(jobName))), shardingTotalCount);
  }
}
