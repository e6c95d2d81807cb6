/** A live instance that can take a job's shards. */
export interface JobInstance {
  readonly id: string;
  readonly serverIp: string;
  readonly weight: number;
  readonly zone?: string;
  readonly labels: Readonly<Record<string, string>>;
}

/** What a strategy may consider beyond the instances. */
export interface ShardingHints {
  /** The assignment in force. It may name instances that have left, and items beyond the count. */
  readonly previous: ReadonlyMap<string, readonly number[]>;
  /** The load that other jobs put on each instance: the sum of `load` over the shards that it holds. */
  readonly otherLoad: ReadonlyMap<string, number>;
  /** This job's `load` option: the weight of one of its shards. */
  readonly load: number;
  /** Rises by one with each firing, for a strategy that sets `everyFiring`. */
  readonly round: number;
}

/** Decides which instance should run which shard. It runs on the job's leader and must not wait for anything. */
export interface JobShardingStrategy {
  /** Ask again after every firing, not only when the instances change. */
  readonly everyFiring?: boolean;
  /** Maps instance `id` to items, covering each item exactly once. Instances come oldest first. */
  sharding(
    instances: readonly JobInstance[],
    jobName: string,
    shardingTotalCount: number,
    hints?: ShardingHints,
  ): Map<string, number[]>;
}
