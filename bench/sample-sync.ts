// npm run bench:sample -- [SKUS]
// Times one process of the sample, which then runs all four shards, beside the plain way. Linux only, for /proc.
import { readFileSync } from 'node:fs';
import { NestFactory } from '@nestjs/core';
import { ElasticJobModule, ElasticJobService } from 'nestjs-elasticjob';
import { seedRedis } from '../apps/inventory-sync/src/seed/seed-redis.js';
import { childrenOf } from '../test/nest/processes.js';
import { SampleCluster } from '../test/sample/sample-cluster.js';

const TARGET = 10;

const skus = Number(process.argv[2] ?? 1_000_000);
if (!Number.isInteger(skus) || skus < 4) throw new Error('Give the number of SKUs, at least 4');

const cluster = await SampleCluster.start();

/** Seeds a revision, times one sync of it, and checks every row. Returns rows a second. */
async function measure(name: string, revision: number, sync: () => Promise<void>): Promise<number> {
  await seedRedis(cluster.redis, skus, revision);
  const started = performance.now();
  await sync();
  const seconds = (performance.now() - started) / 1000;
  const wrong = await cluster.differences();
  if (wrong.length > 0) throw new Error(`${name}: ${wrong.length} rows differ, such as ${wrong[0]}`);
  console.log(`${name.padEnd(32)} ${seconds.toFixed(2).padStart(8)} s ${Math.round(skus / seconds)} rows/s`);
  return skus / seconds;
}

async function plainSync(): Promise<void> {
  const update = 'UPDATE stock SET quantity = ? WHERE warehouse = ? AND sku = ?';
  for (const warehouse of ['A', 'B', 'C', 'D']) {
    for (const [sku, quantity] of Object.entries(await cluster.redis.hgetall(`stock:${warehouse}`))) {
      await cluster.mysql.execute(update, [quantity, warehouse, sku]);
    }
  }
}

function peakMegabytes(pid: number): number {
  return Math.round((Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) * 1024) / 1e6);
}

try {
  // The throw-away MariaDB has a tiny redo log; this is its usual size. MySQL already has its own, and refuses.
  await cluster.mysql.query('SET GLOBAL innodb_log_file_size = 96 * 1024 * 1024').catch(() => undefined);
  const sample = cluster.launch({ ELASTICJOB_SCHEDULE: 'false' });
  await sample.seen(/Owns shards \{0,1,2,3}/);
  const regCenter = { serverLists: cluster.zookeeper.address, namespace: 'inventory-sync' };
  const module = ElasticJobModule.forRoot({ regCenter, role: 'client' });
  const client = await NestFactory.createApplicationContext(module, { logger: ['error'] });
  const sampleSync = async (): Promise<void> => {
    const trigger = await client.get(ElasticJobService).trigger('stockSyncJob');
    const failed = (await trigger.result()).find(({ status }) => status !== 'succeeded');
    if (failed) throw new Error(`Shard ${failed.shardingItem} ${failed.status}: ${failed.error?.message}`);
  };

  try {
    console.log(`${skus} SKUs; the sample's process starts at ${peakMegabytes(sample.child.pid!)} MB`);
    await measure('Sample, into an empty table', 0, sampleSync);
    await measure('Sample, nothing changed', 0, sampleSync);
    const fast = await measure('Sample, every quantity changed', 1, sampleSync);
    const pid = sample.child.pid!;
    console.log(`Peak resident memory: ${peakMegabytes(pid)} MB; its keeper ${childrenOf(pid).map(peakMegabytes)} MB`);
    const plain = await measure('Plain, every quantity changed', 2, plainSync);
    console.log(`The sample is ${(fast / plain).toFixed(1)} times as fast; the target is ${TARGET}`);
    if (fast / plain < TARGET) process.exitCode = 1;
  } finally {
    await client.close();
  }
} finally {
  await cluster.stop();
}
