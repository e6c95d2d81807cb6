import type { ExecutionSource } from '../execution/sharding-context.js';

/** How an attempt ended, or why its slot did not run. */
export type OutcomeStatus = 'succeeded' | 'failed' | 'timed-out' | 'cancelled' | 'skipped' | 'missed' | 'lost';

/** One attempt at a slot. Times are epoch milliseconds. */
export interface RunInfo {
  /** Unique, and the same whichever instance reports the attempt. At most 64 characters. */
  readonly id: string;
  readonly jobName: string;
  /** The same for all shards of one firing. For a trigger, its request id. At most 40 characters. */
  readonly firingId: string;
  readonly shardingItem: number;
  readonly shardingTotalCount: number;
  readonly scheduledTime: number;
  /** When it could first have started. Lag is `startedAt` minus this. */
  readonly dueAt: number;
  readonly source: ExecutionSource;
  /** 0 for a slot that never started. */
  readonly attempt: number;
  readonly fencingToken: number;
  readonly instanceId: string;
  readonly startedAt: number;
}

/** How an attempt ended, or why a slot was not started. */
export interface ShardOutcome extends RunInfo {
  readonly status: OutcomeStatus;
  readonly finishedAt: number;
  /** False when another attempt follows, by `retry`, `failover` or `resumable`. */
  readonly final: boolean;
  /** Why it was skipped, missed, cancelled or lost. */
  readonly reason?: string;
  readonly error?: { readonly message: string; readonly stack?: string };
  /** Set when this stands for every fire time from `scheduledTime` through this one. */
  readonly through?: number;
  /** How many fire times that is. Counting stops at 1,000. */
  readonly count?: number;
}

/** Lets a shard's record carry outcomes until history has stored them, so that a crash drops none. */
export interface OutcomeJournal {
  /** Whether this outcome was reported here and is not stored yet. */
  isPending(outcomeId: string): boolean;
  /** Takes outcomes found in a record. Some may be stored already. */
  recover(outcomes: readonly ShardOutcome[]): void;
  /** Stores what is pending now. Waits a moment at most, and not at all for a database that is down or stuck. */
  flush(): Promise<void>;
}
