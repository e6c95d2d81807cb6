import type { ErrorCode } from '../../../src/http/http-error.js';

export type Query = Record<string, string | number | undefined>;

export class ApiError extends Error {
  constructor(
    readonly code: ErrorCode | 'NO_ANSWER',
    message: string,
  ) {
    super(message);
  }
}

const READ_TIMEOUT_MILLISECONDS = 20_000;

export function toSearch(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `?${new URLSearchParams(given as string[][])}` : '';
}

/** A path whose inserted values stay single segments. */
export const path = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

/** Rejects only with an `ApiError`. */
export async function request<Answer>(method: string, route: string, query: Query, body?: object): Promise<Answer> {
  const response = await fetch(`api/${route}${toSearch(query)}`, {
    method,
    ...(body && { headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) }),
    signal: method === 'GET' ? AbortSignal.timeout(READ_TIMEOUT_MILLISECONDS) : undefined,
  }).catch(() => undefined);
  // A proxy in front may answer with something other than JSON.
  const answer: unknown = await response?.json().catch(() => undefined);
  if (!response || answer === undefined) throw new ApiError('NO_ANSWER', response?.statusText ?? '');
  if (response.ok) return answer as Answer;
  const { code = 'FORBIDDEN', message } = answer as { code?: ErrorCode; message: string };
  throw new ApiError(code, message);
}
