import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { ElasticJob, type ShardingContext } from 'nestjs-elasticjob';

const AISLES = 30;

/** Shows progress, a live log and checkpoints, then a chain of jobs that each wait for the one before. */
@Injectable()
export class Replenishment {
  @ElasticJob('0 * * * * ?', {
    name: 'stocktakeJob',
    description: 'Demo: a long run with progress, a log and checkpoints',
    shardingTotalCount: 2,
    resumable: true,
  })
  async stocktake(context: ShardingContext<number>): Promise<void> {
    for (let aisle = (context.checkpoint ?? 0) + 1; aisle <= AISLES; aisle++) {
      await sleep(700, undefined, { signal: context.signal });
      context.log(`Counted aisle ${aisle}`);
      context.progress(aisle, AISLES, `Aisle ${aisle}`);
      await context.saveCheckpoint(aisle);
    }
  }

  @ElasticJob({ name: 'reorderJob', description: 'Demo: follows the stocktake', dependsOn: ['stocktakeJob'] })
  reorder({ log, scheduledTime }: ShardingContext): void {
    log(`Drafted orders from the stocktake of ${scheduledTime.toISOString()}`);
  }

  @ElasticJob({ name: 'notifyBuyersJob', description: 'Demo: follows the reorder', dependsOn: ['reorderJob'] })
  notifyBuyers({ log }: ShardingContext): void {
    log('Told the buyers');
  }
}
