import type { HistoryRow } from '../../../elasticjob/src/history/history.js';
import type { Cluster } from './cluster.js';

/** A skip was meant to happen, and a shard with another attempt to come needs no help. */
const needsRerun = ({ status, final }: HistoryRow): boolean =>
  final === true && status !== 'succeeded' && status !== 'skipped';

export async function failedItems(cluster: Cluster, jobName: string, firingId: string): Promise<number[]> {
  const last = new Map<number, HistoryRow>();
  let cursor: string | undefined;
  do {
    const page = await cluster.runs({ jobName, firingId, cursor, limit: 500 });
    for (const row of page.rows) {
      if (row.attempt > (last.get(row.shardingItem)?.attempt ?? -1)) last.set(row.shardingItem, row);
    }
    cursor = page.next;
  } while (cursor);
  return [...last.values()]
    .filter(needsRerun)
    .map((row) => row.shardingItem)
    .sort((a, b) => a - b);
}
