import { Controller, Get, ServiceUnavailableException, StreamableFile } from '@nestjs/common';
import { ElasticJobHealthIndicator, ElasticJobMetrics } from 'nestjs-elasticjob';
import { StockSource } from '../stock/stock-source.js';
import { StockStore } from '../stock/stock-store.js';

type Status = 'up' | 'down';

@Controller()
export class MonitoringController {
  constructor(
    private readonly registry: ElasticJobHealthIndicator,
    private readonly metrics: ElasticJobMetrics,
    private readonly source: StockSource,
    private readonly store: StockStore,
  ) {}

  /** Checks no server: every connection mends itself, so a restart would not help. */
  @Get('health/live')
  live(): { status: Status } {
    return { status: 'up' };
  }

  @Get('health/ready')
  async ready(): Promise<Record<string, Status>> {
    const [redis, mysql] = await Promise.all([statusOf(this.source.ping()), statusOf(this.store.ping())]);
    const parts = { zookeeper: this.registry.isHealthy('zookeeper').zookeeper!.status, redis, mysql };
    if (Object.values(parts).includes('down')) throw new ServiceUnavailableException(parts);
    return parts;
  }

  @Get('metrics')
  async scrape(): Promise<StreamableFile> {
    return new StreamableFile(Buffer.from(await this.metrics.text()), { type: this.metrics.contentType });
  }
}

function statusOf(ping: Promise<void>): Promise<Status> {
  return ping.then(
    () => 'up',
    () => 'down',
  );
}
