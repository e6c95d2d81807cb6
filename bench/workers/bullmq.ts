// BullMQ has no shards, so each shard is a job scheduler. The processes share the work of creating them.
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { jobName, Recorder } from './protocol.js';

const recorder = new Recorder();
const { plan } = recorder;
const connection = new Redis(plan.server, { maxRetriesPerRequest: null });
const queue = new Queue(plan.namespace, { connection });
const worker = new Worker<{ job: number; item: number }>(
  plan.namespace,
  // The id of a scheduler's job ends in its fire time.
  async ({ id, data }) => recorder.handle(data.job, data.item, Number(id!.slice(id!.lastIndexOf(':') + 1))),
  { connection, concurrency: 100 },
);
worker.on('error', (error) => console.error(error));

const pattern = plan.cron?.replace('?', '*') ?? '* * * * * *';
const opts = { removeOnComplete: true, removeOnFail: 1000 };
const created: Promise<unknown>[] = [worker.waitUntilReady()];
for (let shard = plan.index; shard < plan.jobs * plan.shards; shard += plan.processes) {
  const data = { job: Math.floor(shard / plan.shards), item: shard % plan.shards };
  created.push(queue.upsertJobScheduler(`shard-${shard}`, { pattern }, { name: jobName(data.job), data, opts }));
}
await Promise.all(created);
await recorder.serve(() => worker.close());
