import { Module } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import { elasticJobConfig, ElasticJobModule, type ElasticJobModuleOptions } from 'nestjs-elasticjob';
import { MonitoringController } from './monitoring/monitoring.controller.js';
import { ShardLog } from './monitoring/shard-log.js';
import { MySqlStockStore } from './mysql/mysql-stock-store.js';
import { RedisStockSource } from './redis/redis-stock-source.js';
import { CONFIG_FOLDER, configModule, httpSettings, mysqlSettings, redisSettings } from './settings.js';
import { StockSource } from './stock/stock-source.js';
import { StockStore } from './stock/stock-store.js';
import { StockSyncJob } from './stock/stock-sync.job.js';

const jobSettings = elasticJobConfig({ file: `${CONFIG_FOLDER}/application.yml` });

@Module({
  imports: [
    configModule(redisSettings, mysqlSettings, httpSettings, jobSettings),
    ElasticJobModule.forRootAsync({
      inject: [ConfigService],
      useFactory: (config: ConfigService) => config.getOrThrow<ElasticJobModuleOptions>('elasticjob'),
    }),
  ],
  controllers: [MonitoringController],
  providers: [
    StockSyncJob,
    { provide: StockSource, useClass: RedisStockSource },
    { provide: StockStore, useClass: MySqlStockStore },
    ShardLog,
  ],
})
export class AppModule {}
