import { sql } from 'kysely';
import { RUN_STATUSES } from './sql-reader.js';
import { keptSince, SPANS } from './spans.js';
import type { Store } from './store.js';

const BATCH_ROWS = 1_000;

/**
 * Deletes this namespace's rows from before `cutoff`, and rollups that have served their time. Batches are small,
 * so no lock is held for long; `goOn` is awaited after each full one.
 */
export async function prune(store: Store, cutoff: number, now: number, goOn: () => Promise<boolean>): Promise<void> {
  const { keys } = store;
  const ranges: Range[] = [
    ...RUN_STATUSES.map((status) => ({ ...RUNS, ...keys.run({}, status), before: cutoff })),
    { ...EVENTS, ...keys.event({}), before: cutoff },
    ...SPANS.flatMap((span) =>
      (['job', 'instance'] as const).map((subject) => ({
        ...ROLLUPS,
        value: keys.series(subject, span),
        before: Math.max(cutoff - span + 1, keptSince(span, now)),
      })),
    ),
  ];
  for (const range of ranges.filter(({ before }) => before > 0)) {
    while ((await deleteBatch(store, range)) === BATCH_ROWS) if (!(await goOn())) return;
  }
}

interface Range {
  readonly table: string;
  readonly primaryKey: string;
  /** With `time`, the columns of an index. */
  readonly column: string;
  readonly time: string;
  readonly value: number;
  readonly before: number;
}

const RUNS = { table: 'elasticjob_runs', primaryKey: 'seq', time: 'started_at' };
const EVENTS = { table: 'elasticjob_events', primaryKey: 'seq', time: 'happened_at' };
const ROLLUPS = {
  table: 'elasticjob_rollups',
  primaryKey: 'series, span_start, name_key',
  column: 'series',
  time: 'span_start',
};

async function deleteBatch({ db, dialect }: Store, range: Range): Promise<number> {
  const [table, time, primaryKey] = [sql.table(range.table), sql.ref(range.time), sql.raw(range.primaryKey)];
  const oldest = sql`FROM ${table} WHERE ${sql.ref(range.column)} = ${range.value} AND ${time} < ${range.before}
    ORDER BY ${time} LIMIT ${sql.lit(BATCH_ROWS)}`;
  const statement =
    dialect === 'mysql'
      ? sql`DELETE ${oldest}`
      : sql`DELETE FROM ${table} WHERE (${primaryKey}) IN (SELECT ${primaryKey} ${oldest})`;
  return Number((await statement.execute(db)).numAffectedRows);
}
