import { format } from 'node:util';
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
  readonly logs: { level: 'info' | 'warn' | 'error'; message: string }[];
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
  const write =
    (level: 'info' | 'warn' | 'error') =>
    (...parts: unknown[]): void =>
      void logs.push({ level, message: format(...parts) });
  return {
    jobName,
    taskId: options.taskId ?? `${jobName}@-@${shardingItem}@-@READY@-@127.0.0.1@-@1`,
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
    signal: options.signal ? AbortSignal.any([options.signal, controller.signal]) : controller.signal,
    log: Object.assign(write('info'), { info: write('info'), warn: write('warn'), error: write('error') }),
    get checkpoint() {
      return checkpoints.length > 0 ? checkpoints.at(-1) : options.checkpoint;
    },
    progress: (done, total = 100, message) => void progressReports.push({ done, total, message }),
    // Through JSON, so that a test sees what a later attempt would.
    saveCheckpoint: (checkpoint) =>
      new Promise((resolve) => resolve(void checkpoints.push(JSON.parse(JSON.stringify(checkpoint)) as Checkpoint))),
    logs,
    progressReports,
    checkpoints,
    abort: (kind = 'cancelled') => controller.abort(new JobAbortedError(kind, `Aborted by the test (${kind})`)),
  };
}
