import type { ElasticJobErrorCode } from '../../support/errors.js';
import type { AbortKind, ShardingContext } from '../sharding-context.js';

/** Holds the parent's pid, so that a process which merely inherits the variable is not mistaken for the child. */
export const ISOLATED_BY = 'NEST_JOB_ISOLATED_BY';

export function isIsolatedProcess(): boolean {
  return process.env[ISOLATED_BY] === String(process.ppid);
}

/** The part of a context that can be sent as JSON. */
export interface ContextValues extends Omit<
  ShardingContext,
  'scheduledTime' | 'signal' | 'log' | 'progress' | 'saveCheckpoint'
> {
  readonly scheduledTime: number;
}

export interface Failure {
  readonly message: string;
  readonly stack?: string;
  readonly retryable: boolean;
}

export type ToChild =
  | { readonly type: 'run'; readonly values: ContextValues }
  | { readonly type: 'abort'; readonly kind: AbortKind; readonly message: string }
  | { readonly type: 'yield' }
  | {
      readonly type: 'saved';
      readonly id: number;
      readonly refusal?: { readonly code?: ElasticJobErrorCode; readonly message: string };
    };

export type LogLevel = 'info' | 'warn' | 'error';

export type Report =
  | { readonly type: 'log'; readonly level: LogLevel; readonly text: string }
  | { readonly type: 'progress'; readonly done: number; readonly total?: number; readonly message?: string };

export type ToParent =
  | Report
  | { readonly type: 'ready' }
  | { readonly type: 'save'; readonly id: number; readonly json?: string }
  | { readonly type: 'finished'; readonly failure?: Failure };
