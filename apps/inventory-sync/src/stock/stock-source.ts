/** A SKU is bytes from end to end, so that no encoding or collation can merge or alter two of them. */
export type Sku = Buffer;

export interface StockPage {
  /** Quantities are as they were stored, not yet checked. */
  readonly entries: readonly (readonly [sku: Sku, quantity: string])[];
  /** Absent on the last page. */
  readonly next?: string;
}

/** Where stock is read from. */
export abstract class StockSource {
  /** Without a cursor, the first page. A SKU that is there throughout a scan comes at least once. */
  abstract read(warehouse: string, cursor?: string): Promise<StockPage>;
  /** Which of these SKUs the warehouse lacks, and how many it has at that same moment. */
  abstract findMissing(warehouse: string, skus: readonly Sku[]): Promise<{ missing: Sku[]; size: number }>;
  abstract size(warehouse: string): Promise<number>;
  abstract ping(): Promise<void>;
}
