import { NonRetryableError, type ShardingContext } from 'nestjs-elasticjob';
import { z } from 'zod';
import type { Sku, StockSource } from './stock-source.js';
import type { WarehouseTable } from './stock-store.js';

const PAGE_SIZE = 1000;
const ALLOW_MASS_REMOVAL = 'allow-mass-removal';

const percent = z.coerce.number().min(0).max(100).default(50);

/**
 * Deletes the rows whose SKU has left the source, and returns how many. It asks the source about each row instead
 * of stamping rows as they are copied, so a run writes only what has changed.
 */
export async function removeMissing(
  source: StockSource,
  table: WarehouseTable,
  copied: number,
  context: ShardingContext,
): Promise<number> {
  const rows = await table.count();
  // Every copied SKU has a row, so equal numbers leave no room for another.
  if (rows === copied) return 0;

  let removed = 0;
  let after: Sku | undefined = Buffer.alloc(0);
  for (let checked = 0; after; checked += PAGE_SIZE) {
    context.signal.throwIfAborted();
    context.progress(Math.min(checked, rows), rows, 'Looking for removed SKUs');
    const skus: Sku[] = await table.skusAfter(after, PAGE_SIZE);
    if (skus.length === 0) break;
    const { missing, size } = await source.findMissing(context.shardingParameter, skus);
    // Checked for every page, because the source can lose its data in the middle of a run.
    refuseMassRemoval(size, rows, context);
    if (missing.length > 0) await table.remove(missing);
    removed += missing.length;
    after = skus.at(-1);
  }
  return removed;
}

function refuseMassRemoval(size: number, rows: number, context: ShardingContext): void {
  const subject = `Warehouse ${context.shardingParameter}`;
  if (size === 0) throw new NonRetryableError(`${subject} is empty at the source, so its rows were kept`);
  const { success, data: limit } = percent.safeParse(context.props.maxRemovedPercent);
  if (!success) throw new NonRetryableError('The prop maxRemovedPercent must be a number from 0 to 100');
  if ((rows - size) * 100 <= rows * limit || context.jobParameter === ALLOW_MASS_REMOVAL) return;
  throw new NonRetryableError(
    `${subject} has ${size} SKUs at the source and ${rows} rows, a loss of over ${limit}%, so its rows were kept. ` +
      `If that is right, trigger the job with the parameter "${ALLOW_MASS_REMOVAL}".`,
  );
}
