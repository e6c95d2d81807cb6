import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { ConfigType } from '@nestjs/config';
import type { Redis } from 'ioredis';
import { redisSettings } from '../settings.js';
import { type Sku, type StockPage, StockSource } from '../stock/stock-source.js';
import { connectRedis, stockKey } from './connect-redis.js';

const PAGE_SIZE = 1000;

/** Reads the hashes `stock:<warehouse>`, which map SKUs to quantities. */
@Injectable()
export class RedisStockSource extends StockSource implements OnModuleDestroy {
  private readonly redis: Redis;

  constructor(@Inject(redisSettings.KEY) { url }: ConfigType<typeof redisSettings>) {
    super();
    this.redis = connectRedis(url);
  }

  async read(warehouse: string, cursor: string = '0'): Promise<StockPage> {
    const [reply, flat] = await this.redis.hscanBuffer(stockKey(warehouse), cursor, 'COUNT', PAGE_SIZE);
    const entries: [Sku, string][] = [];
    for (let index = 0; index < flat.length; index += 2) entries.push([flat[index]!, flat[index + 1]!.toString()]);
    const next = reply.toString();
    return { entries, next: next === '0' ? undefined : next };
  }

  async findMissing(warehouse: string, skus: readonly Sku[]): Promise<{ missing: Sku[]; size: number }> {
    const key = stockKey(warehouse);
    const replies = await this.redis
      .multi()
      .hlen(key)
      .hmgetBuffer(key, ...skus)
      .exec();
    const [size, quantities] = replies!.map(([error, reply]) => {
      if (error) throw error;
      return reply;
    }) as [number, (Buffer | null)[]];
    return { size, missing: skus.filter((_, index) => quantities[index] === null) };
  }

  size(warehouse: string): Promise<number> {
    return this.redis.hlen(stockKey(warehouse));
  }

  async ping(): Promise<void> {
    await this.redis.ping();
  }

  /** Runs have finished by now: the module drains them before any provider is destroyed. */
  onModuleDestroy(): void {
    this.redis.disconnect();
  }
}
