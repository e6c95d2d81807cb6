import type { ElasticJobErrorCode } from '../../support/errors.js';
import type { ContextValues, LogLevel } from '../create-context.js';
import type { AbortKind } from '../sharding-context.js';

/** Holds the parent's pid, so that a process which merely inherits the variable is not mistaken for the child. */
export const ISOLATED_BY = 'NEST_JOB_ISOLATED_BY';

/** Also true for the child's own descendants, none of which may run jobs: each would start further children. */
export function isWithinIsolatedRun(): boolean {
  return process.env[ISOLATED_BY] !== undefined;
}

export function isIsolatedProcess(): boolean {
  return process.env[ISOLATED_BY] === String(process.ppid);
}

/** As JSON can carry them. */
export type SentValues = Omit<ContextValues, 'scheduledTime'> & { readonly scheduledTime: number };

export interface Failure {
  readonly message: string;
  readonly stack?: string;
  readonly retryable: boolean;
}

export type ToChild =
  | { readonly type: 'run'; readonly values: SentValues }
  | { readonly type: 'abort'; readonly kind: AbortKind; readonly message: string }
  | { readonly type: 'yield' }
  | {
      readonly type: 'saved';
      readonly id: number;
      readonly refusal?: { readonly code?: ElasticJobErrorCode; readonly message: string };
    };

export type Report =
  | { readonly type: 'log'; readonly level: LogLevel; readonly text: string }
  | { readonly type: 'progress'; readonly done: number; readonly total?: number; readonly message?: string };

export type ToParent =
  | Report
  | { readonly type: 'ready' }
  | { readonly type: 'save'; readonly id: number; readonly checkpoint: unknown }
  | { readonly type: 'finished'; readonly failure?: Failure };
