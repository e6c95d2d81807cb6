import { ElasticJob, type ShardingContext, type SimpleJob } from 'nestjs-elasticjob';

/** Shows retries and a failing shard: one supplier answers only the second time, and one never does. */
@ElasticJob({
  name: 'priceFeedJob',
  description: 'Demo: shard 1 needs a retry and shard 2 fails on purpose',
  cron: '15 * * * * ?',
  shardingTotalCount: 3,
  shardingItemParameters: ['steady', 'flaky', 'broken'],
  retry: { attempts: 2, backoffMilliseconds: 2000 },
})
export class PriceFeedJob implements SimpleJob {
  execute({ shardingParameter: supplier, attempt, log }: ShardingContext): void {
    log(`Asking the ${supplier} supplier for prices, attempt ${attempt}`);
    if (supplier === 'broken' || (supplier === 'flaky' && attempt === 1)) {
      const error = new Error(`The ${supplier} supplier did not answer (the demo fails here on purpose)`);
      // A stack trace would look like a crash in the demo's log.
      error.stack = String(error);
      throw error;
    }
  }
}
