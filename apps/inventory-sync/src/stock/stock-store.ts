import { NonRetryableError } from 'nestjs-elasticjob';
import type { Sku } from './stock-source.js';

export const MAX_SKU_BYTES = 255;

export type StockRow = readonly [sku: Sku, quantity: number];

/** One run's access to one warehouse's rows. Each write is a transaction that checks the run's fencing token. */
export interface WarehouseTable {
  /** Records the token. From here on, every earlier run's writes are refused. */
  claim(): Promise<void>;
  upsert(rows: readonly StockRow[]): Promise<void>;
  remove(skus: readonly Sku[]): Promise<void>;
  count(): Promise<number>;
  /** In byte order. */
  skusAfter(sku: Sku, limit: number): Promise<Sku[]>;
  /** Rolls back a write that is under way, and refuses further ones. */
  close(): void;
}

/** Where stock is written to. */
export abstract class StockStore {
  abstract open(warehouse: string, fencingToken: number): Promise<WarehouseTable>;
  abstract ping(): Promise<void>;
}

/** A later run has taken the warehouse over. */
export class StaleWriterError extends NonRetryableError {
  constructor(warehouse: string, fencingToken: number) {
    super(`Refused a write to warehouse ${warehouse}: a run later than token ${fencingToken} has taken it over`);
  }
}
