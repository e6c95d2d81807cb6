import type { ShardOutcome } from '../shard/outcome.js';

/** A firing, as a listener sees it. */
export interface ShardingContexts {
  readonly jobName: string;
  readonly taskId: string;
  readonly shardingTotalCount: number;
  readonly jobParameter: string;
  /** The shards concerned, each with its parameter. */
  readonly shardingItemParameters: Readonly<Record<number, string>>;
  readonly scheduledTime: Date;
  /** Their outcomes. Empty before they have run. */
  readonly outcomes: readonly ShardOutcome[];
}

/** Called on each instance, around the shards of a firing that it starts together. An error is only reported. */
export interface ElasticJobListener {
  beforeJobExecuted?(contexts: ShardingContexts): unknown;
  afterJobExecuted?(contexts: ShardingContexts): unknown;
}

/** Hooks that run once per firing in the whole cluster. An error is only reported. */
export abstract class AbstractDistributeOnceElasticJobListener {
  /**
   * @param startedTimeoutMilliseconds How long shards wait for the before-hook. 0: without limit.
   * @param completedTimeoutMilliseconds How long a firing may stay incomplete before that is reported. 0: without limit.
   */
  constructor(
    readonly startedTimeoutMilliseconds: number = 0,
    readonly completedTimeoutMilliseconds: number = 0,
  ) {}

  /** Runs before any shard of the firing starts. */
  abstract doBeforeJobExecutedAtLastStarted(contexts: ShardingContexts): unknown;
  /** Runs once every shard has an outcome, and receives them all. */
  abstract doAfterJobExecutedAtLastCompleted(contexts: ShardingContexts): unknown;
}
