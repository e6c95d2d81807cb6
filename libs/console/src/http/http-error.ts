import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { ElasticJobErrorCode } from '../../../elasticjob/src/support/errors.js';

const ENGINE_STATUS = {
  INVALID_CONFIGURATION: 400,
  INVALID_ARGUMENT: 400,
  LIMIT_EXCEEDED: 400,
  JOB_NOT_FOUND: 404,
  INSTANCE_NOT_FOUND: 404,
  REQUEST_NOT_FOUND: 404,
  CONFLICT: 409,
  NEWER_FORMAT: 409,
  CLAIM_LOST: 409,
  UNSUPPORTED: 422,
  MISSING_PACKAGE: 501,
  REGISTRY_UNAVAILABLE: 503,
  HISTORY_UNAVAILABLE: 503,
} as const satisfies Record<ElasticJobErrorCode, ContentfulStatusCode>;

/** Every error code of the API, with its status. */
export const STATUS = {
  ...ENGINE_STATUS,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  CROSS_SITE: 403,
  HOST_NOT_ALLOWED: 403,
  NOT_FOUND: 404,
  NO_HISTORY: 404,
  BODY_TOO_LARGE: 413,
  NOT_JSON: 415,
  TOO_MANY_LOGINS: 429,
  INTERNAL: 500,
} as const;

export type ErrorCode = keyof typeof STATUS;

/** A refusal whose message is meant for the caller. */
export class HttpError extends Error {
  override readonly name: string = 'HttpError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}
