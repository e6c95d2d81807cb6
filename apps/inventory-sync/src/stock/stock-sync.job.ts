import { once } from 'node:events';
import { Logger } from '@nestjs/common';
import { ElasticJob, NonRetryableError, type ShardingContext, type SimpleJob } from 'nestjs-elasticjob';
import { copyStock } from './copy-stock.js';
import { removeMissing } from './remove-missing.js';
import { StockSource } from './stock-source.js';
import { StockStore, type WarehouseTable } from './stock-store.js';

/** Each shard syncs the warehouse that its item parameter names. The schedule and shards are in application.yml. */
@ElasticJob({ name: 'stockSyncJob', description: 'Copies stock levels to the database, one warehouse a shard' })
export class StockSyncJob implements SimpleJob {
  private readonly logger: Logger = new Logger(StockSyncJob.name);

  constructor(
    private readonly source: StockSource,
    private readonly store: StockStore,
  ) {}

  async execute(context: ShardingContext): Promise<void> {
    const { shardingItem, shardingParameter: warehouse, fencingToken, signal } = context;
    if (!warehouse) throw new NonRetryableError(`Shard ${shardingItem} needs a warehouse as its item parameter`);

    const table = await this.store.open(warehouse, fencingToken);
    try {
      signal.throwIfAborted();
      // Neither driver takes a signal, and an abort must not wait for a query that hangs.
      await Promise.race([this.sync(table, context), once(signal, 'abort')]);
      signal.throwIfAborted();
    } finally {
      table.close();
    }
  }

  private async sync(table: WarehouseTable, context: ShardingContext): Promise<void> {
    const warehouse = context.shardingParameter;
    // Before the first read, so that nothing read here can be overwritten by an earlier run.
    await table.claim();
    const { copied, malformed, examples } = await copyStock(this.source, table, context);
    if (malformed > 0) {
      const report = `Warehouse ${warehouse}: skipped ${malformed} malformed. ${examples.join('; ')}`;
      context.log.warn(report);
      this.logger.warn(report);
    }
    const removed = await removeMissing(this.source, table, copied, context);
    context.log(`Warehouse ${warehouse}: ${copied} copied, ${removed} removed, ${malformed} malformed`);
  }
}
