import { afterAll, beforeAll, beforeEach, describe, expect, it, jest, afterEach } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { Redis } from 'ioredis';
import { createConnection } from 'mysql2/promise';
import { createShardingContext } from 'nestjs-elasticjob/testing';
import { MySqlStockStore } from '../../apps/inventory-sync/src/mysql/mysql-stock-store.js';
import { RedisStockSource } from '../../apps/inventory-sync/src/redis/redis-stock-source.js';
import { seedRedis } from '../../apps/inventory-sync/src/seed/seed-redis.js';
import { StaleWriterError } from '../../apps/inventory-sync/src/stock/stock-store.js';
import { StockSyncJob } from '../../apps/inventory-sync/src/stock/stock-sync.job.js';
import { eventually } from '../nest/processes.js';
import { startMySql, startRedis } from '../support/servers.js';
import { differences } from './differences.js';

let servers, redis, mysql, source, store;
let token = 0;

beforeAll(async () => {
  Logger.overrideLogger(false);
  servers = await Promise.all([startRedis(), startMySql()]);
  [redis, mysql] = [new Redis(servers[0].url), await createConnection(servers[1].url)];
  [source, store] = [new RedisStockSource(servers[0]), new MySqlStockStore(servers[1])];
}, 300_000);

beforeEach(async () => {
  await redis.flushall();
  await mysql.query('DROP TABLE IF EXISTS stock, stock_fence');
  await store.onModuleInit();
});

afterEach(() => void jest.restoreAllMocks());

afterAll(async () => {
  source?.onModuleDestroy();
  redis?.disconnect();
  mysql?.destroy();
  await Promise.all(servers?.map((server) => server.stop()) ?? []);
});

/** Resolves to the run's log. */
async function sync(options = {}) {
  const context = createShardingContext({ shardingParameter: 'A', fencingToken: ++token, ...options });
  await new StockSyncJob(source, store).execute(context);
  return context.logs.map(({ message }) => message).join('\n');
}
const select = async (sql) => (await mysql.query(sql))[0];
const rowCount = async () => (await select('SELECT COUNT(*) AS count FROM stock'))[0].count;
const wrong = (warehouses = ['A']) => differences(redis, mysql, warehouses);

/** Runs `step` just before the nth call of one of the source's methods. */
function before(method, nth, step) {
  const real = source[method].bind(source);
  let calls = 0;
  jest.spyOn(source, method).mockImplementation(async (...args) => {
    if (++calls === nth) await step();
    return real(...args);
  });
}

describe('copying', () => {
  it('keeps SKUs apart that a collation or a decoder would merge', async () => {
    const texts = [
      'a',
      'A',
      'a ',
      'a  ',
      ' a',
      'a\0',
      'á',
      'a\u0301',
      'ß',
      'ss',
      '😀',
      '😁',
      '螺丝',
      '__proto__',
      "'); --\\",
      '?',
    ];
    const skus = [...texts.map((text) => Buffer.from(text)), Buffer.of(0xfe), Buffer.of(0xff), Buffer.alloc(255, 'x')];
    await redis.hset('stock:A', ...skus.flatMap((sku, index) => [sku, index]));
    await sync();
    expect([await rowCount(), await wrong()]).toEqual([skus.length, []]);

    await redis.hdel('stock:A', 'a ', '😀', Buffer.of(0xfe));
    await sync();
    expect([await rowCount(), await wrong()]).toEqual([skus.length - 3, []]);
  });

  it('reports malformed entries, keeps their last good quantity, and copies the rest', async () => {
    await redis.hset('stock:A', { bad0: 5 });
    await sync();
    const bad = ['12 boxes', '', ' 1', '1.5', '1e3', '0x10', 'NaN', '１２', '1\n', '9007199254740993'];
    await redis.hset('stock:A', ...bad.flatMap((quantity, index) => [`bad${index}`, quantity]));
    await redis.hset('stock:A', '', 1, 'x'.repeat(256), 1, 'owed', -3, 'plenty', 999_999_999_999_999);
    const log = await sync();

    expect(log).toContain('skipped 12 malformed');
    expect(log).toMatch(/SKU "bad\d" has the quantity/);
    expect(log.match(/SKU "/g)).toHaveLength(10);
    expect(await select('SELECT CAST(sku AS CHAR) AS sku, quantity FROM stock ORDER BY sku')).toEqual([
      { sku: 'bad0', quantity: 5 },
      { sku: 'owed', quantity: -3 },
      { sku: 'plenty', quantity: 999_999_999_999_999 },
    ]);
  });

  it('inserts, updates and removes in four shards at once without a deadlock', async () => {
    const warehouses = ['A', 'B', 'C', 'D'];
    for (const [revision, count] of [12_000, 7000, 10_000].entries()) {
      await redis.flushall();
      await seedRedis(redis, count, revision);
      await Promise.all(warehouses.map((shardingParameter) => sync({ shardingParameter })));
      expect([await rowCount(), await wrong(warehouses)]).toEqual([count, []]);
    }
  });

  it('refuses a shard without a warehouse', () =>
    expect(sync({ shardingParameter: '' })).rejects.toThrow('needs a warehouse'));

  it('creates the tables when replicas start together', async () => {
    await mysql.query('DROP TABLE stock, stock_fence');
    await Promise.all(Array.from({ length: 8 }, () => new MySqlStockStore(servers[1]).onModuleInit()));
    expect(await select('SHOW TABLES')).toHaveLength(2);
  });
});

describe('a Redis that has lost its data', () => {
  beforeEach(async () => {
    await seedRedis(redis, 10_000);
    await sync();
  });

  it('removes nothing when it is empty, whatever the run allows', async () => {
    await redis.flushall();
    const anything = { jobParameter: 'allow-mass-removal', props: { maxRemovedPercent: '100' } };
    await expect(sync(anything)).rejects.toThrow('Warehouse A is empty at the source');
    expect(await rowCount()).toBe(2500);
  });

  it('removes nothing when it has begun to fill again, until an operator says so', async () => {
    await redis.flushall();
    await seedRedis(redis, 40);
    await expect(sync()).rejects.toThrow('has 10 SKUs at the source and 2500 rows');
    expect(await rowCount()).toBe(2500);
    expect(await sync({ jobParameter: 'allow-mass-removal' })).toContain('10 copied, 2490 removed');
    expect(await wrong()).toEqual([]);
  });

  it.each(['read', 'findMissing'])('removes nothing when that happens before a later %s', async (method) => {
    await redis.hdel('stock:A', 'SKU-00009996');
    before(method, 2, () => redis.flushall());
    await expect(sync()).rejects.toThrow('is empty');
    expect(await rowCount()).toBe(2500);
  });

  it('removes nothing when the key is no hash', async () => {
    await redis.set('stock:A', 'text');
    await expect(sync()).rejects.toThrow('WRONGTYPE');
    expect(await rowCount()).toBe(2500);
  });

  it('is no failure for a warehouse that never had stock', async () => {
    expect(await sync({ shardingParameter: 'new' })).toContain('0 copied, 0 removed');
  });
});

describe('a run that must stop', () => {
  beforeEach(() => seedRedis(redis, 20_000));

  it('stops between batches when its signal aborts', async () => {
    const controller = new AbortController();
    before('read', 3, () => controller.abort(new Error('Shutting down')));
    await expect(sync({ signal: controller.signal })).rejects.toThrow('Shutting down');
    expect(await rowCount()).toBeGreaterThan(0);
    expect(await rowCount()).toBeLessThan(2500);
    expect(source.read).toHaveBeenCalledTimes(3);
  });

  it('stops although its query hangs', async () => {
    await sync();
    await mysql.query('START TRANSACTION');
    await mysql.query('SELECT * FROM stock_fence FOR UPDATE');
    const controller = new AbortController();
    const run = sync({ signal: controller.signal });
    await eventually(async () => JSON.stringify(await select('SHOW PROCESSLIST')).includes('INSERT INTO stock_fence'));
    controller.abort(new Error('Timed out'));
    await expect(run).rejects.toThrow('Timed out');
    await mysql.query('ROLLBACK');
  });

  it('cannot upsert, remove or claim again once a later run has claimed', async () => {
    const stale = await store.open('A', ++token);
    await stale.claim();
    await sync();
    const sku = Buffer.from('SKU-00000000');
    await stale.claim();
    await expect(stale.upsert([[sku, -1]])).rejects.toThrow(StaleWriterError);
    await expect(stale.remove([sku])).rejects.toThrow(StaleWriterError);
    stale.close();
    expect(await wrong()).toEqual([]);
  });

  it('is thrown out by the server when it freezes holding the fence', async () => {
    const frozen = await store.open('A', ++token);
    await frozen.claim();
    const [[{ timeout }]] = await frozen.connection.query('SELECT @@wait_timeout AS timeout');
    const [{ patience }] = await select('SELECT @@innodb_lock_wait_timeout AS patience');
    expect(timeout).toBeLessThan(patience);
    await frozen.connection.query('SET SESSION wait_timeout = 1');

    const query = frozen.connection.query.bind(frozen.connection);
    let thaw;
    await new Promise((holding) => {
      frozen.connection.query = async (sql, values) => {
        if (sql === 'COMMIT') await new Promise((resolve) => holding((thaw = resolve)));
        return query(sql, values);
      };
      frozen.write = frozen.upsert([[Buffer.from('stale'), 1]]);
    });
    await sync();
    thaw();
    await expect(frozen.write).rejects.toThrow();
    frozen.close();
    expect(await wrong()).toEqual([]);
  });
});
