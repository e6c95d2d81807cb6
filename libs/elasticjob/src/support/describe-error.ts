import { inspect, types } from 'node:util';
import { LIMITS } from './limits.js';

/** Whatever was thrown, as bounded text. The stack includes the cause. */
export function describeError(error: unknown): { message: string; stack?: string } {
  const cut = (text: string): string => text.slice(0, LIMITS.errorCharacters);
  if (!types.isNativeError(error)) return { message: cut(typeof error === 'string' ? error : inspect(error)) };
  const message = String(error.message || error.name);
  // Fields are left out: those of an HTTP or database error often hold credentials.
  const cause = types.isNativeError(error.cause) ? `\nCaused by: ${error.cause.stack}` : '';
  return { message: cut(message), stack: cut(`${error.stack}`.replace(message, () => message.slice(0, 500)) + cause) };
}
