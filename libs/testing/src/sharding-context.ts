import {
  type ContextValues,
  createContext,
  type LogLevel,
  taskIdOf,
} from '../../elasticjob/src/execution/create-context.js';
import {
  type AbortKind,
  JobAbortedError,
  type ShardingContext,
} from '../../elasticjob/src/execution/sharding-context.js';

/** The values of a context. Each has a default. */
export type ShardingContextOptions<Checkpoint = unknown> = Partial<
  Omit<ShardingContext<Checkpoint>, 'log' | 'progress' | 'saveCheckpoint'>
>;

/** A context that remembers what the handler did with it. */
export interface TestShardingContext<Checkpoint = unknown> extends ShardingContext<Checkpoint> {
  readonly logs: { level: LogLevel; message: string }[];
  readonly progressReports: { done: number; total: number; message?: string }[];
  readonly checkpoints: Checkpoint[];
  /** Aborts `signal`, as a cancel does unless another kind is given. */
  abort(kind?: AbortKind): void;
}

/** A context for calling a handler directly: shard 0 of 1, first attempt, unless told otherwise. */
export function createShardingContext<Checkpoint = unknown>(
  options: ShardingContextOptions<Checkpoint> = {},
): TestShardingContext<Checkpoint> {
  const { jobName = 'testJob', shardingItem = 0 } = options;
  const controller = new AbortController();
  const logs: TestShardingContext['logs'] = [];
  const progressReports: TestShardingContext['progressReports'] = [];
  const checkpoints: Checkpoint[] = [];
  const signal = options.signal ? AbortSignal.any([options.signal, controller.signal]) : controller.signal;
  const values: ContextValues = {
    jobName,
    taskId: options.taskId ?? taskIdOf(jobName, [shardingItem], '127.0.0.1@-@1'),
    shardingTotalCount: options.shardingTotalCount ?? shardingItem + 1,
    jobParameter: options.jobParameter ?? '',
    shardingItem,
    shardingParameter: options.shardingParameter ?? '',
    props: options.props ?? {},
    scheduledTime: options.scheduledTime ?? new Date(),
    timeZone: options.timeZone ?? 'UTC',
    attempt: options.attempt ?? 1,
    source: options.source ?? 'NORMAL_TRIGGER',
    fencingToken: options.fencingToken ?? 1,
    checkpoint: options.checkpoint,
  };
  const context = createContext(values, {
    readSignal: () => signal,
    writeLog: (level, message) => logs.push({ level, message }),
    showProgress: (done, total, message) => progressReports.push({ done, total, message }),
    storeCheckpoint: (checkpoint) => Promise.resolve(void checkpoints.push(checkpoint as Checkpoint)),
  }) as ShardingContext<Checkpoint>;
  const abort = (kind: AbortKind = 'cancelled'): void =>
    controller.abort(new JobAbortedError(kind, `Aborted by the test (${kind})`));
  return Object.assign(context, { logs, progressReports, checkpoints, abort });
}
