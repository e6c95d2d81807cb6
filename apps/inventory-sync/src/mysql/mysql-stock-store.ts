import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { ConfigType } from '@nestjs/config';
import { type Connection, createConnection } from 'mysql2/promise';
import { mysqlSettings } from '../settings.js';
import { MAX_SKU_BYTES, StockStore, type WarehouseTable } from '../stock/stock-store.js';
import { MySqlWarehouseTable } from './mysql-warehouse-table.js';

// VARBINARY, because text collations treat "a" and "A", or "a" and "a ", as one key; even utf8mb4_bin pads.
const SCHEMA = [
  `CREATE TABLE IF NOT EXISTS stock (
    warehouse VARBINARY(64) NOT NULL,
    sku VARBINARY(${MAX_SKU_BYTES}) NOT NULL,
    quantity BIGINT NOT NULL,
    PRIMARY KEY (warehouse, sku)
  ) ENGINE = InnoDB`,
  `CREATE TABLE IF NOT EXISTS stock_fence (
    warehouse VARBINARY(64) NOT NULL PRIMARY KEY,
    token BIGINT NOT NULL
  ) ENGINE = InnoDB`,
];

const SESSION = [
  // Takes no gap locks, so shards whose rows are neighbours in the index cannot deadlock.
  'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED',
  // A process that freezes inside a transaction holds its warehouse's fence. The server hangs up on it after this long.
  "SET SESSION wait_timeout = 10, sql_mode = 'TRADITIONAL'",
];

/** Each run has a connection of its own, so that closing it ends whatever the run had begun. */
@Injectable()
export class MySqlStockStore extends StockStore implements OnModuleInit {
  constructor(@Inject(mysqlSettings.KEY) private readonly settings: ConfigType<typeof mysqlSettings>) {
    super();
  }

  /** Safe when replicas start together: each statement is complete in itself, and the server runs them in turn. */
  async onModuleInit(): Promise<void> {
    await (await this.connect(SCHEMA)).end();
  }

  async open(warehouse: string, fencingToken: number): Promise<WarehouseTable> {
    return new MySqlWarehouseTable(await this.connect(SESSION), warehouse, fencingToken);
  }

  async ping(): Promise<void> {
    await (await this.connect([])).end();
  }

  private async connect(statements: string[]): Promise<Connection> {
    const connection = await createConnection({ uri: this.settings.url, connectTimeout: 5000 });
    // A connection that breaks while idle fails its next query. Without a listener it would end the process.
    connection.on('error', () => undefined);
    try {
      for (const sql of statements) await connection.query({ sql, timeout: 30_000 });
      return connection;
    } catch (error) {
      connection.destroy();
      throw error;
    }
  }
}
