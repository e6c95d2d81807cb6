/* eslint-disable @typescript-eslint/require-await -- The driver is synchronous; `async` makes its errors rejections. */
import Database from 'better-sqlite3';
import type { Sku } from '../../inventory-sync/src/stock/stock-source.js';
import { StaleWriterError, StockStore, type WarehouseTable } from '../../inventory-sync/src/stock/stock-store.js';

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS stock (
    warehouse TEXT NOT NULL, sku TEXT NOT NULL, quantity INTEGER NOT NULL, PRIMARY KEY (warehouse, sku)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS stock_fence (warehouse TEXT PRIMARY KEY, token INTEGER NOT NULL)`;

/** Stands in for MySQL, with the same tables and the same fence. */
export class SqliteStockStore extends StockStore {
  private readonly database: Database.Database;

  constructor(file: string) {
    super();
    this.database = new Database(file).exec(SCHEMA);
  }

  async open(warehouse: string, token: number): Promise<WarehouseTable> {
    const prepare = (sql: string): Database.Statement => this.database.prepare(sql);
    const claim = prepare('INSERT INTO stock_fence VALUES (?, ?) ON CONFLICT DO UPDATE SET token = max(token, ?)');
    const fence = prepare('SELECT token FROM stock_fence WHERE warehouse = ?').pluck();
    const upsert = prepare('REPLACE INTO stock VALUES (?, CAST(? AS TEXT), ?)');
    const remove = prepare('DELETE FROM stock WHERE warehouse = ? AND sku = CAST(? AS TEXT)');
    const count = prepare('SELECT count(*) FROM stock WHERE warehouse = ?').pluck();
    const page = prepare(
      'SELECT CAST(sku AS BLOB) FROM stock WHERE warehouse = ? AND sku > CAST(? AS TEXT) ORDER BY sku LIMIT ?',
    ).pluck();

    let closed = false;
    const fenced = this.database.transaction((write: () => void) => {
      if (closed) throw new Error('The run has ended');
      if (fence.get(warehouse) !== token) throw new StaleWriterError(warehouse, token);
      write();
    });
    return {
      claim: async () => void claim.run(warehouse, token, token),
      upsert: async (rows) => fenced.immediate(() => rows.forEach((row) => upsert.run(warehouse, ...row))),
      remove: async (skus) => fenced.immediate(() => skus.forEach((sku) => remove.run(warehouse, sku))),
      count: async () => count.get(warehouse) as number,
      skusAfter: async (sku, limit) => page.all(warehouse, sku, limit) as Sku[],
      close: () => void (closed = true),
    };
  }

  async ping(): Promise<void> {
    this.database.exec('SELECT 1');
  }

  onModuleDestroy(): void {
    this.database.close();
  }
}
