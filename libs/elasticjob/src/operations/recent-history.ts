import type { HistoryQuery, HistoryRow, Page } from '../history/history.js';
import type { JobDetail } from './views.js';

const DEFAULT_PAGE = 50;
const LARGEST_PAGE = 500;

/** The history that the registry alone can give: each shard's current run and last outcome. */
export function recentHistory(jobs: readonly JobDetail[], query: HistoryQuery): Page<HistoryRow> {
  const { from = -Infinity, to = Infinity, limit = DEFAULT_PAGE, cursor } = query;
  const filters = (['shardingItem', 'firingId', 'instanceId', 'status'] as const).filter(
    (key) => query[key] !== undefined,
  );
  const rows = jobs
    .flatMap(({ shards }) => shards)
    .flatMap(({ run, lastOutcome }): HistoryRow[] => [
      ...(run ? [{ ...run, status: 'running' as const }] : []),
      ...(lastOutcome ? [lastOutcome] : []),
    ])
    .filter((row) => row.startedAt >= from && row.startedAt < to && filters.every((key) => row[key] === query[key]))
    .sort((a, b) => b.startedAt - a.startedAt);
  const start = Number(cursor) || 0;
  const end = start + Math.min(limit, LARGEST_PAGE);
  return { rows: rows.slice(start, end), next: end < rows.length ? String(end) : undefined };
}
