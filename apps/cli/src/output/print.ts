import { ElasticJobError } from '../../../../libs/elasticjob/src/support/errors.js';
import type { Logger } from '../../../../libs/elasticjob/src/support/logger.js';
import type { GlobalOptions } from '../arguments.js';

/** Control characters but the line feed and the tab, and those that reverse the direction of text. */
const STEERING = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Users' text cannot move the cursor or retitle the window. The escapes are JSON's, so JSON keeps its meaning. */
function neutralise(text: string): string {
  return text.replace(STEERING, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function oneLine(text: string): string {
  return neutralise(text).replaceAll('\n', '\\n').replaceAll('\t', ' ');
}

/** The result goes to standard output, as JSON or for people. */
export function print({ json }: GlobalOptions, value: unknown, readable: () => string): void {
  process.stdout.write(`${neutralise(json ? JSON.stringify(value, undefined, 2) : readable())}\n`);
}

/** Everything else goes to standard error. */
export function remark(message: string): void {
  process.stderr.write(`${neutralise(message)}\n`);
}

export function printError(error: unknown, options: GlobalOptions): void {
  const known = error instanceof ElasticJobError;
  const message = error instanceof Error ? error.message : String(error);
  remark(`error: ${known ? message : ((error as Error).stack ?? message)}`);
  if (options.json) print(options, { error: { code: known ? error.code : 'INTERNAL', message } }, String);
}

export const quietLogger: Logger = { debug: () => undefined, log: () => undefined, warn: remark, error: remark };
