import { format } from 'node:util';
import { ElasticJobError } from '../support/errors.js';
import { LIMITS } from '../support/limits.js';
import type { JobSignal, RunLog, ShardingContext } from './sharding-context.js';

export type LogLevel = 'info' | 'warn' | 'error';

export type ContextValues = Omit<ShardingContext, 'signal' | 'log' | 'progress' | 'saveCheckpoint'>;

/** Where a context's calls go. */
export interface ContextPorts {
  /** Called whenever the handler reads `signal`. */
  readSignal(): AbortSignal;
  writeLog(level: LogLevel, text: string): void;
  showProgress(done: number, total: number, message?: string): void;
  /** Gets a copy, as the next attempt will see it. */
  storeCheckpoint(checkpoint: unknown): Promise<void>;
}

/** ElasticJob's form, which scripts and reports written for it take apart. */
export function taskIdOf(jobName: string, items: readonly number[], instanceId: string): string {
  return `${jobName}@-@${items.join(',')}@-@READY@-@${instanceId}`;
}

function storableCopy(checkpoint: unknown): unknown {
  let json: string | undefined;
  try {
    json = JSON.stringify(checkpoint);
  } catch (cause) {
    throw new ElasticJobError('INVALID_ARGUMENT', `A checkpoint must be a JSON value: ${(cause as Error).message}`, {
      cause,
    });
  }
  if (json === undefined) return undefined;
  const bytes = Buffer.byteLength(json);
  if (bytes > LIMITS.checkpointBytes) {
    throw new ElasticJobError(
      'LIMIT_EXCEEDED',
      `The checkpoint takes ${bytes} bytes as JSON; the limit is ${LIMITS.checkpointBytes}.`,
    );
  }
  return JSON.parse(json);
}

/** Its functions work when taken out of it. */
export function createContext(values: ContextValues, ports: ContextPorts): ShardingContext {
  let checkpoint = values.checkpoint;
  let log: RunLog | undefined;
  const writer =
    (level: LogLevel) =>
    (...parts: unknown[]): void =>
      ports.writeLog(level, format(...parts));
  return {
    jobName: values.jobName,
    taskId: values.taskId,
    shardingTotalCount: values.shardingTotalCount,
    jobParameter: values.jobParameter,
    shardingItem: values.shardingItem,
    shardingParameter: values.shardingParameter,
    props: values.props,
    scheduledTime: values.scheduledTime,
    timeZone: values.timeZone,
    attempt: values.attempt,
    source: values.source,
    fencingToken: values.fencingToken,
    get checkpoint(): unknown {
      return checkpoint;
    },
    get signal(): JobSignal {
      return ports.readSignal();
    },
    get log(): RunLog {
      return (log ??= Object.assign(writer('info'), {
        info: writer('info'),
        warn: writer('warn'),
        error: writer('error'),
      }));
    },
    progress: (done, total = 100, message) => ports.showProgress(done, total, message),
    async saveCheckpoint(value): Promise<void> {
      const copy = storableCopy(value);
      await ports.storeCheckpoint(copy);
      checkpoint = copy;
    },
  };
}
