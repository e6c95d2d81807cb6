import { expect, test } from '@jest/globals';
import { ElasticJob, type ShardingContext } from 'nestjs-elasticjob';
import { createShardingContext, runJob } from './index.js';

@ElasticJob({ shardingTotalCount: 2, shardingItemParameters: '0=A,1=B' })
class StockJob {
  async execute(context: ShardingContext) {
    context.log('%s %s', context.jobName, context.shardingParameter);
    context.progress(1, 2);
    await context.saveCheckpoint({ at: new Date(0) });
  }

  @ElasticJob({ jobParameter: 'declared' })
  fail(context: ShardingContext) {
    throw new Error(context.jobParameter);
  }
}

test("runJob runs each shard with the decorator's options", async () => {
  const contexts = await runJob(new StockJob());
  expect(contexts.map(({ logs }) => logs[0]?.message)).toEqual(['stockJob A', 'stockJob B']);
  expect(contexts[0]?.progressReports).toEqual([{ done: 1, total: 2 }]);
  expect(contexts[0]?.checkpoint).toEqual({ at: '1970-01-01T00:00:00.000Z' });
});

test('runJob runs one shard or a method, and rejects with its error', async () => {
  expect(await runJob(new StockJob(), { shardingItem: 1 })).toMatchObject([{ shardingParameter: 'B' }]);
  await expect(runJob(new StockJob(), { method: 'fail' })).rejects.toThrow('declared');
  await expect(runJob(StockJob)).rejects.toThrow('needs an instance');
});

test('a test can abort a context with a typed reason', () => {
  const context = createShardingContext();
  context.abort('shutdown');
  expect(context.signal.reason?.kind).toBe('shutdown');
});
