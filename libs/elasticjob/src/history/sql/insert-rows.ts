import { CompiledQuery } from 'kysely';
import type { Database } from './database.js';
import type { Tables } from './schema.js';

/**
 * One statement for many rows, which must all have the same keys in the same order. It bypasses the query builder,
 * whose work per value was the larger part of what history cost a run.
 */
export function insertRows(
  dialect: Database['dialect'],
  table: keyof Tables,
  rows: readonly object[],
  ending: string = '',
): CompiledQuery {
  const columns = Object.keys(rows[0]!);
  const parameters: unknown[] = [];
  for (const row of rows) parameters.push(...(Object.values(row) as unknown[]));
  const marks = columns.map(() => '?').join();
  let number = 0;
  const tuples = rows.map(() => (dialect === 'postgres' ? columns.map(() => `$${++number}`).join() : marks));
  return CompiledQuery.raw(
    `INSERT INTO ${table} (${columns.join()}) VALUES (${tuples.join('),(')}) ${ending}`,
    parameters,
  );
}
