import { join } from 'node:path';
import { type DynamicModule, Module } from '@nestjs/common';
import { ElasticJobModule, type EmbeddedStore } from 'nestjs-elasticjob';
import { INSTANCE_NAME, ShardLog } from '../../inventory-sync/src/monitoring/shard-log.js';
import { StockSource } from '../../inventory-sync/src/stock/stock-source.js';
import { StockStore } from '../../inventory-sync/src/stock/stock-store.js';
import { StockSyncJob } from '../../inventory-sync/src/stock/stock-sync.job.js';
import { GeneratedStockSource } from './generated-stock-source.js';
import { PriceFeedJob } from './jobs/price-feed.job.js';
import { Replenishment } from './jobs/replenishment.js';
import { WarehouseReportHandler } from './jobs/warehouse-report.handler.js';
import { SqliteStockStore } from './sqlite-stock-store.js';

/** One instance: the sample's own job with stand-ins for its servers, and a few more jobs. */
@Module({
  providers: [
    StockSyncJob,
    { provide: StockSource, useClass: GeneratedStockSource },
    PriceFeedJob,
    Replenishment,
    WarehouseReportHandler,
    ShardLog,
  ],
})
export class DemoModule {
  static forInstance(name: string, registry: EmbeddedStore, folder: string): DynamicModule {
    return {
      module: DemoModule,
      imports: [
        ElasticJobModule.forRoot({
          regCenter: { embedded: registry, namespace: 'inventory-sync' },
          instance: { labels: { name } },
          jobs: {
            stockSyncJob: { cron: '0/5 * * * * ?', shardingTotalCount: 4, shardingItemParameters: '0=A,1=B,2=C,3=D' },
          },
          tracing: { url: `sqlite:${join(folder, 'history.sqlite')}`, retentionDays: 1 },
        }),
      ],
      providers: [
        { provide: StockStore, useFactory: () => new SqliteStockStore(join(folder, 'stock.sqlite')) },
        { provide: INSTANCE_NAME, useValue: name },
      ],
    };
  }
}
