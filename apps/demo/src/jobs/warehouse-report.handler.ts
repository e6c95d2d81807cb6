import { JobHandler, type ShardingContext, type SimpleJob } from 'nestjs-elasticjob';
import { StockSource } from '../../../inventory-sync/src/stock/stock-source.js';

/** The code of jobs that are made at run time. Their parameter names a warehouse. */
@JobHandler('warehouseReport')
export class WarehouseReportHandler implements SimpleJob {
  constructor(private readonly source: StockSource) {}

  async execute({ jobParameter: warehouse, log }: ShardingContext): Promise<void> {
    log(`Warehouse ${warehouse} has ${await this.source.size(warehouse)} SKUs`);
  }
}
