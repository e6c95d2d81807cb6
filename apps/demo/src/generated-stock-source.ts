import { Injectable } from '@nestjs/common';
import { generateStock } from '../../inventory-sync/src/seed/generate-stock.js';
import { type Sku, type StockPage, StockSource } from '../../inventory-sync/src/stock/stock-source.js';

const SKUS = 2000;

/** Stands in for Redis. The quantities change every second. */
@Injectable()
export class GeneratedStockSource extends StockSource {
  read(warehouse: string): Promise<StockPage> {
    const entries = [...this.stockOf(warehouse)].map(([sku, quantity]) => [Buffer.from(sku), `${quantity}`] as const);
    return Promise.resolve({ entries });
  }

  findMissing(warehouse: string, skus: readonly Sku[]): Promise<{ missing: Sku[]; size: number }> {
    const stock = this.stockOf(warehouse);
    return Promise.resolve({ missing: skus.filter((sku) => !stock.has(sku.toString())), size: stock.size });
  }

  size(warehouse: string): Promise<number> {
    return Promise.resolve(this.stockOf(warehouse).size);
  }

  ping(): Promise<void> {
    return Promise.resolve();
  }

  private stockOf(warehouse: string): Map<string, number> {
    const batches = [...generateStock(SKUS, Math.floor(Date.now() / 1000))];
    return new Map(batches.flatMap((batch) => (batch.warehouse === warehouse ? [...batch.quantities] : [])));
  }
}
