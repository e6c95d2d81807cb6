import type { ShardingContext } from 'nestjs-elasticjob';
import type { Sku, StockPage, StockSource } from './stock-source.js';
import { MAX_SKU_BYTES, type StockRow, type WarehouseTable } from './stock-store.js';

/** Fifteen digits always fit a JavaScript number. A negative quantity is a back order. */
const QUANTITY = /^-?\d{1,15}$/;
const MAX_EXAMPLES = 10;

export interface CopyResult {
  copied: number;
  malformed: number;
  /** What is wrong with the first few malformed entries. */
  examples: string[];
}

/** Upserts every well-formed entry. Memory holds two pages: one being read while the other is written. */
export async function copyStock(
  source: StockSource,
  table: WarehouseTable,
  context: ShardingContext,
): Promise<CopyResult> {
  const { shardingParameter: warehouse, signal } = context;
  const result: CopyResult = { copied: 0, malformed: 0, examples: [] };
  const size = await source.size(warehouse);

  const write = async ({ entries }: StockPage): Promise<void> => {
    const rows: StockRow[] = [];
    for (const [sku, quantity] of entries) {
      const fault = findFault(sku, quantity);
      if (!fault) rows.push([sku, Number(quantity)]);
      else if (++result.malformed <= MAX_EXAMPLES) result.examples.push(`SKU ${quote(sku.toString())} ${fault}`);
    }
    if (rows.length > 0) await table.upsert(rows);
    result.copied += rows.length;
    const done = result.copied + result.malformed;
    context.progress(done, Math.max(size, done, 1), 'Copying');
  };

  let page: StockPage | undefined = await source.read(warehouse);
  while (page) {
    signal.throwIfAborted();
    const reading: Promise<StockPage> | undefined = page.next ? source.read(warehouse, page.next) : undefined;
    [page] = await Promise.all([reading, write(page)]);
  }
  return result;
}

function findFault(sku: Sku, quantity: string): string | undefined {
  if (sku.length === 0 || sku.length > MAX_SKU_BYTES) return `has ${sku.length} bytes, not 1 to ${MAX_SKU_BYTES}`;
  if (!QUANTITY.test(quantity)) return `has the quantity ${quote(quantity)}, not a whole number of up to 15 digits`;
  return undefined;
}

/** Keeps other people's text short and on one line of the log. */
function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
