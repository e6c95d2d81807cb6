import type { Database } from './database.js';

export interface TableDefinition {
  readonly name: string;
  readonly columns: readonly string[];
  /** Column lists by index name. */
  readonly indexes: Readonly<Record<string, string>>;
  /** What follows the closing bracket. */
  readonly options?: string;
}

/** Statements that may be run twice. MySQL cannot roll them back, so there a table and its indexes are one statement. */
export function createTable(dialect: Database['dialect'], table: TableDefinition): string[] {
  const create = (lines: readonly string[]): string =>
    `CREATE TABLE IF NOT EXISTS ${table.name} (${lines.join(', ')}) ${table.options ?? ''}`;
  const indexes = Object.entries(table.indexes);
  if (dialect === 'mysql') return [create([...table.columns, ...indexes.map(([name, on]) => `INDEX ${name} (${on})`)])];
  return [
    create(table.columns),
    ...indexes.map(([name, on]) => `CREATE INDEX IF NOT EXISTS ${name} ON ${table.name} (${on})`),
  ];
}
