import type { ShardingContext } from '../sharding-context.js';
import { unicodeEscape } from '../../support/unicode-escape.js';

/** What Java's Gson escapes beyond JSON's rules. */
const GSON_ESCAPED = /[<>&='\u2028\u2029]/g;
const NOT_PRINTABLE_ASCII = /[^ -~]/g;

/** The context as Java ElasticJob writes it, key order included. */
export function contextJson(context: ShardingContext): string {
  const { jobName, taskId, shardingTotalCount, jobParameter, shardingItem } = context;
  const shardingParameter = context.shardingParameter || undefined;
  return JSON.stringify({ jobName, taskId, shardingTotalCount, jobParameter, shardingItem, shardingParameter }).replace(
    GSON_ESCAPED,
    unicodeEscape,
  );
}

/** The same value in characters that a header can carry. */
export function contextHeader(context: ShardingContext): string {
  return contextJson(context).replace(NOT_PRINTABLE_ASCII, unicodeEscape);
}
