/** The `code` of an `ElasticJobError`, for callers to branch on. */
export type ElasticJobErrorCode =
  | 'INVALID_CONFIGURATION'
  | 'INVALID_ARGUMENT'
  | 'LIMIT_EXCEEDED'
  | 'JOB_NOT_FOUND'
  | 'INSTANCE_NOT_FOUND'
  | 'REQUEST_NOT_FOUND'
  | 'CONFLICT'
  | 'UNSUPPORTED'
  | 'NEWER_FORMAT'
  | 'CLAIM_LOST'
  | 'REGISTRY_UNAVAILABLE'
  | 'HISTORY_UNAVAILABLE'
  | 'MISSING_PACKAGE';

/** Every refusal by the library. Branch on `code`; the message names the cause and what is accepted. */
export class ElasticJobError extends Error {
  override readonly name: string = 'ElasticJobError';

  constructor(
    readonly code: ElasticJobErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Throw this from a handler to fail the slot without using its retries. Any error with `retryable: false` does. */
export class NonRetryableError extends Error {
  override readonly name: string = 'NonRetryableError';
  readonly retryable: boolean = false;
}
