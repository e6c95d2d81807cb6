// npm run sample:seed -- [--skus 10000] [--revision 0]
import { parseArgs } from 'node:util';
import { connectRedis } from '../redis/connect-redis.js';
import { configModule, redisSettings } from '../settings.js';
import { seedRedis } from './seed-redis.js';

function wholeNumber(option: string, text: string): number {
  if (!/^\d{1,8}$/.test(text)) throw new Error(`--${option} cannot be "${text}": expected 0 to 99999999`);
  return Number(text);
}

async function seed(): Promise<void> {
  const { values } = parseArgs({
    options: { skus: { type: 'string', default: '10000' }, revision: { type: 'string', default: '0' } },
  });
  const [count, revision] = [wholeNumber('skus', values.skus), wholeNumber('revision', values.revision)];
  await configModule();
  const redis = connectRedis(redisSettings().url);
  await seedRedis(redis, count, revision).finally(() => redis.disconnect());
  console.log(`Seeded ${count} SKUs across stock:A to stock:D`);
}

await seed().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
