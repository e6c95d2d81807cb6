/** Why a run started. */
export type ExecutionSource = 'NORMAL_TRIGGER' | 'MISFIRE' | 'FAILOVER' | 'MANUAL' | 'DEPENDENCY';

/** Why a run was told to stop. */
export type AbortKind = 'timeout' | 'cancelled' | 'replaced' | 'shutdown' | 'lease-lost';

/** The `reason` of an aborted `signal`. */
export class JobAbortedError extends Error {
  override readonly name: string = 'AbortError';

  constructor(
    readonly kind: AbortKind,
    message: string,
  ) {
    super(message);
  }
}

/** An `AbortSignal` whose `reason` is typed. */
export interface JobSignal extends AbortSignal {
  readonly reason: JobAbortedError | undefined;
}

/** A run's own log: visible from other instances while it runs, and kept in history. Arguments as for `console`. */
export interface RunLog {
  (...parts: unknown[]): void;
  info(...parts: unknown[]): void;
  warn(...parts: unknown[]): void;
  error(...parts: unknown[]): void;
}

/** What a handler knows about its run. */
export interface ShardingContext<Checkpoint = unknown> {
  readonly jobName: string;
  readonly taskId: string;
  readonly shardingTotalCount: number;
  /** The trigger's parameter if it has one, else the job's. */
  readonly jobParameter: string;
  readonly shardingItem: number;
  /** Empty when the item has none. */
  readonly shardingParameter: string;
  readonly props: Readonly<Record<string, string>>;
  /** The time that this run stands for, however late it starts. */
  readonly scheduledTime: Date;
  readonly timeZone: string;
  /** From 1. Higher after a retry, a failover or a resume. */
  readonly attempt: number;
  readonly source: ExecutionSource;
  /** Rises with every start of this shard. A store that remembers the highest can refuse a stale writer. */
  readonly fencingToken: number;
  /** A handler that has read this and returns after it aborted has not succeeded. */
  readonly signal: JobSignal;
  readonly log: RunLog;
  /** What this or an earlier attempt of the slot last saved. */
  readonly checkpoint: Checkpoint | undefined;
  /** Shows how far the run is: `done` of `total`, which defaults to 100. Cheap enough for a tight loop. */
  progress(done: number, total?: number, message?: string): void;
  /** Stores a JSON value for the slot's next attempt. Rejects with `CLAIM_LOST` once the shard has moved. */
  saveCheckpoint(checkpoint: Checkpoint): Promise<void>;
}

/** A job with one call per shard. */
export interface SimpleJob {
  execute(context: ShardingContext): unknown;
}

/** A job that fetches a batch and then processes it. */
export interface DataflowJob<Item = unknown> {
  fetchData(context: ShardingContext): Item[] | null | undefined | Promise<Item[] | null | undefined>;
  processData(context: ShardingContext, data: Item[]): unknown;
}
