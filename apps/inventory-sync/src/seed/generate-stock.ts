const WAREHOUSES = ['A', 'B', 'C', 'D'];
const BATCH_SIZE = 5000;

export interface StockBatch {
  readonly warehouse: string;
  readonly quantities: Map<string, number>;
}

/** Deals `count` SKUs out among the warehouses. The next revision has the same SKUs, each with another quantity. */
export function* generateStock(count: number, revision: number): Generator<StockBatch> {
  for (const [first, warehouse] of WAREHOUSES.entries()) {
    for (let index = first; index < count;) {
      const quantities = new Map<string, number>();
      for (; index < count && quantities.size < BATCH_SIZE; index += WAREHOUSES.length) {
        quantities.set(`SKU-${String(index).padStart(8, '0')}`, (index * 7919 + revision) % 1000);
      }
      yield { warehouse, quantities };
    }
  }
}
