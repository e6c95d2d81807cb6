import type { Connection, RowDataPacket } from 'mysql2/promise';
import type { Sku } from '../stock/stock-source.js';
import { StaleWriterError, type StockRow, type WarehouseTable } from '../stock/stock-store.js';

export class MySqlWarehouseTable implements WarehouseTable {
  private queriesUnderWay: number = 0;

  constructor(
    private readonly connection: Connection,
    private readonly warehouse: string,
    private readonly token: number,
  ) {}

  async claim(): Promise<void> {
    await this.query(
      'INSERT INTO stock_fence (warehouse, token) VALUES (?, ?) ON DUPLICATE KEY UPDATE token = GREATEST(token, ?)',
      [this.warehouse, this.token, this.token],
    );
  }

  upsert(rows: readonly StockRow[]): Promise<void> {
    return this.fenced(
      'INSERT INTO stock (warehouse, sku, quantity) VALUES ? ON DUPLICATE KEY UPDATE quantity = VALUES(quantity)',
      [rows.map(([sku, quantity]) => [this.warehouse, sku, quantity])],
    );
  }

  remove(skus: readonly Sku[]): Promise<void> {
    return this.fenced('DELETE FROM stock WHERE warehouse = ? AND sku IN (?)', [this.warehouse, skus]);
  }

  async count(): Promise<number> {
    const [row] = await this.query('SELECT COUNT(*) AS count FROM stock WHERE warehouse = ?', [this.warehouse]);
    return Number(row!.count);
  }

  async skusAfter(sku: Sku, limit: number): Promise<Sku[]> {
    const sql = 'SELECT sku FROM stock WHERE warehouse = ? AND sku > ? ORDER BY sku LIMIT ?';
    const rows = await this.query(sql, [this.warehouse, sku, limit]);
    return rows.map((row) => row.sku as Sku);
  }

  /** Either way the server rolls an open transaction back. A polite end would queue behind a query that hangs. */
  close(): void {
    if (this.queriesUnderWay > 0) this.connection.destroy();
    else this.connection.end().catch(() => this.connection.destroy());
  }

  /** The lock on the fence lasts until the commit, so no later run can claim between the check and the write. */
  private async fenced(sql: string, values: unknown[]): Promise<void> {
    await this.query('START TRANSACTION');
    const [fence] = await this.query('SELECT token FROM stock_fence WHERE warehouse = ? FOR UPDATE', [this.warehouse]);
    if (Number(fence?.token) !== this.token) {
      await this.query('ROLLBACK');
      throw new StaleWriterError(this.warehouse, this.token);
    }
    await this.query(sql, values);
    await this.query('COMMIT');
  }

  private async query(sql: string, values: unknown[] = []): Promise<RowDataPacket[]> {
    this.queriesUnderWay++;
    try {
      const [rows] = await this.connection.query<RowDataPacket[]>(sql, values);
      return rows;
    } finally {
      this.queriesUnderWay--;
    }
  }
}
