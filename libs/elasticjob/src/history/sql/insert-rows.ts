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
  const insert = `INSERT INTO ${table} (${columns.join()})`;
  if (dialect === 'postgres') {
    // To parse and plan a parameter for each value costs PostgreSQL as much as to store the rows.
    const source = `SELECT ${columns.join()} FROM json_populate_recordset(NULL::${table}, $1)`;
    return CompiledQuery.raw(`${insert} ${source} ${ending}`, [JSON.stringify(rows)]);
  }
  const parameters: unknown[] = [];
  for (const row of rows) parameters.push(...(Object.values(row) as unknown[]));
  const marks = `(${columns.map(() => '?').join()})`;
  return CompiledQuery.raw(`${insert} VALUES ${rows.map(() => marks).join()} ${ending}`, parameters);
}
