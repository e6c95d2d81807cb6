import { hashJobName } from './job-name-hash.js';
import type { JobInstance } from './job-sharding-strategy.js';

/** Gives each instance an equal run of items, and the remainder one each to the first instances. */
export function allocateEvenly(instances: readonly JobInstance[], shardingTotalCount: number): Map<string, number[]> {
  const share = Math.floor(shardingTotalCount / instances.length);
  return new Map(
    instances.map(({ id }, position) => {
      const items = Array.from({ length: share }, (_, offset) => position * share + offset);
      const spare = share * instances.length + position;
      return [id, spare < shardingTotalCount ? [...items, spare] : items];
    }),
  );
}

export function rotate(instances: readonly JobInstance[], steps: number): JobInstance[] {
  const start = steps % instances.length;
  return [...instances.slice(start), ...instances.slice(0, start)];
}

/** Scatters the bits of a hash (MurmurHash3's finaliser), to an unsigned integer. */
export function scatter(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Rotates by job name. Java's hash alone would put names such as `job0`, `job3` and `job6` on one of three instances. */
export function spreadByName(instances: readonly JobInstance[], jobName: string): JobInstance[] {
  return rotate(instances, scatter(hashJobName(jobName)));
}
