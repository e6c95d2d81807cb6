import type { Kysely } from 'kysely';
import type { ShardOutcome } from '../../shard/outcome.js';
import { isOutcome, type RunEntry } from '../run-recorder.js';
import { insertRows } from './insert-rows.js';
import { logColumn, toRunRow } from './run-row.js';
import type { Tables } from './schema.js';
import { retryRaces } from './sql-errors.js';
import type { Store } from './store.js';

/**
 * Stores starts and outcomes, and resolves to the outcomes that are new.
 *
 * The unique id decides every race: an outcome is only ever inserted, so of two writers one fails and looks again.
 * Hence the first outcome stands, a start never replaces it, and exactly one writer is told that it is new.
 */
export async function writeRuns(store: Store, entries: RunEntry[]): Promise<ShardOutcome[]> {
  const written = await retryRaces(async (isRetry) => {
    const suspects = isRetry ? entries : entries.filter((entry) => entry.known);
    if (suspects.length > 0) return merge(store, entries, suspects);
    await insert(store, store.db, entries);
    return entries;
  });
  return written.map(({ run }) => run).filter(isOutcome);
}

async function insert(store: Store, db: Kysely<Tables>, entries: (RunEntry & { seq?: number })[]): Promise<void> {
  if (entries.length === 0) return;
  const rows = entries.map((entry) => {
    const row = toRunRow(entry, store.namespace, store.keys);
    return entry.seq === undefined ? row : { ...row, seq: entry.seq };
  });
  await db.executeQuery(insertRows(store.dialect, 'elasticjob_runs', rows));
}

async function merge(store: Store, entries: RunEntry[], suspects: RunEntry[]): Promise<RunEntry[]> {
  const found = await store.db
    .selectFrom('elasticjob_runs')
    .select((row) => ['seq', 'id', 'status', row('log', 'is', null).as('lacks_log')])
    .where('namespace', '=', store.namespace)
    .where(
      'id',
      'in',
      suspects.map(({ run }) => run.id),
    )
    .execute();
  const stored = new Map(found.map((row) => [row.id, row]));
  const added: RunEntry[] = [];
  const closed: (RunEntry & { seq: number })[] = [];
  const logged: { seq: number; log: string }[] = [];
  for (const entry of entries) {
    const row = stored.get(entry.run.id);
    if (!row) added.push(entry);
    else if (row.status === 'running' && isOutcome(entry.run)) closed.push({ ...entry, seq: row.seq });
    else if (entry.log && row.lacks_log) logged.push({ seq: row.seq, log: entry.log });
  }
  await store.db.transaction().execute(async (db) => {
    if (closed.length > 0) {
      // Deleting and inserting closes a whole batch in two statements. Each row keeps its place in the order.
      const places = closed.map(({ seq }) => seq);
      await db.deleteFrom('elasticjob_runs').where('seq', 'in', places).where('status', '=', 'running').execute();
      await insert(store, db, closed);
    }
    await insert(store, db, added);
    for (const { seq, log } of logged) {
      await db
        .updateTable('elasticjob_runs')
        .set({ log: logColumn(log) })
        .where('seq', '=', seq)
        .execute();
    }
  });
  return [...closed, ...added];
}
