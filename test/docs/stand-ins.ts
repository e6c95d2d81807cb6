// What the manual's samples may use without declaring it: the reader's own application.
import type { CanActivate } from '@nestjs/common';
import type { Counter } from 'prom-client';
import type { ElasticJobService, ShardingContext, ShardOutcome, SimpleJob } from 'nestjs-elasticjob';

declare global {
  const expect: typeof import('@jest/globals').expect;

  const regCenter: { serverLists: string; namespace: string };
  const jobs: ElasticJobService;
  const job: SimpleJob;
  const failed: ShardOutcome;
  const failures: Counter;
  const from: Date;
  const to: Date;
  const stock: StockService;
  const mailer: Mailer;

  class AppModule {}
  class Mailer {}
  class StockSyncJob implements SimpleJob {
    constructor(stock: StockService);
    execute(context: ShardingContext): Promise<void>;
  }
  class StockService {
    sync(warehouse: string | undefined, signal?: AbortSignal): Promise<void>;
  }
  class OrderService {
    settle(item: number, of: number, signal: AbortSignal): Promise<void>;
  }
  class RowService {
    importBatch(item: number, after: number): Promise<number | undefined>;
  }
  class TotalsService {
    publish(): Promise<void>;
  }
  class PagerService {
    page(id: string, title: string, detail: string): Promise<void>;
    resolve(id: string): Promise<void>;
  }
  class Database {
    query(statement: string, values: unknown[]): Promise<void>;
  }
  interface Message {
    id: number;
  }
  class Outbox {
    unsent(item: number, of: number, limit: number): Promise<Message[]>;
    send(messages: Message[], signal: AbortSignal): Promise<void>;
  }
  class StaffGuard implements CanActivate {
    canActivate(): boolean;
  }
  interface StaffRequest {
    user: { email: string; isAdmin: boolean };
  }
}
