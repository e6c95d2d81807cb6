import { Logger } from '@nestjs/common';
import { Redis } from 'ioredis';

export function stockKey(warehouse: string): string {
  return `stock:${warehouse}`;
}

/** Reconnects without end, while commands fail within seconds: the next firing is the retry. */
export function connectRedis(url: string): Redis {
  const logger = new Logger('Redis');
  const redis = new Redis(url, { commandTimeout: 5000, maxRetriesPerRequest: 1, retryStrategy: () => 500 });
  let reported = false;
  redis.on('ready', () => (reported = false));
  redis.on('error', (error: NodeJS.ErrnoException) => {
    if (!reported) logger.warn(`Redis is unreachable: ${error.message || error.code}`);
    reported = true;
  });
  return redis;
}
