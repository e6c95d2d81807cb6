import type { Redis } from 'ioredis';
import { stockKey } from '../redis/connect-redis.js';
import { generateStock } from './generate-stock.js';

/** Sets the generated SKUs and deletes nothing. */
export async function seedRedis(redis: Redis, count: number, revision: number = 0): Promise<void> {
  for (const { warehouse, quantities } of generateStock(count, revision)) {
    await redis.hset(stockKey(warehouse), quantities);
  }
}
