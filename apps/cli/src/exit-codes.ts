import { ElasticJobError, type ElasticJobErrorCode } from '../../../libs/elasticjob/src/support/errors.js';

export const EXIT = {
  done: 0,
  failed: 1,
  badInput: 2,
  notFound: 3,
  unreachable: 4,
  refused: 5,
  timedOut: 6,
  unexpected: 70,
} as const;

export const EXIT_HELP = `
Exit codes:
  0  done
  1  an awaited shard did not succeed, or --check found a problem
  2  bad arguments or configuration
  3  no such job, instance or request
  4  ZooKeeper or the history database is unreachable
  5  the job cannot take this operation
  6  --timeout passed; the firing goes on`;

const BY_ERROR: Record<ElasticJobErrorCode, number> = {
  INVALID_CONFIGURATION: EXIT.badInput,
  INVALID_ARGUMENT: EXIT.badInput,
  LIMIT_EXCEEDED: EXIT.badInput,
  MISSING_PACKAGE: EXIT.badInput,
  JOB_NOT_FOUND: EXIT.notFound,
  INSTANCE_NOT_FOUND: EXIT.notFound,
  REQUEST_NOT_FOUND: EXIT.notFound,
  REGISTRY_UNAVAILABLE: EXIT.unreachable,
  HISTORY_UNAVAILABLE: EXIT.unreachable,
  CONFLICT: EXIT.refused,
  UNSUPPORTED: EXIT.refused,
  NEWER_FORMAT: EXIT.refused,
  CLAIM_LOST: EXIT.refused,
};

export function exitCodeOf(error: unknown): number {
  return error instanceof ElasticJobError ? BY_ERROR[error.code] : EXIT.unexpected;
}
