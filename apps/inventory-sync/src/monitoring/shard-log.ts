import { Inject, Injectable, Logger, Optional } from '@nestjs/common';
import { type ElasticJobEvent, ElasticJobService } from 'nestjs-elasticjob';

/** What the log calls this instance. Default: its id. */
export const INSTANCE_NAME = Symbol('INSTANCE_NAME');

/** Logs which shards this instance owns, and each one that it has run. The module itself logs only failures. */
@Injectable()
export class ShardLog {
  constructor(jobs: ElasticJobService, @Optional() @Inject(INSTANCE_NAME) name?: string) {
    jobs.events$.subscribe((event) => {
      const line = describe(event);
      if (line) Logger.log(line, name ?? event.instanceId);
    });
  }
}

function describe(event: ElasticJobEvent): string | undefined {
  if (event.type === 'assigned') return `Owns shards {${event.items.join(',')}} of ${event.jobName}`;
  if (event.type !== 'run-finished') return undefined;
  const { jobName, shardingItem, scheduledTime, status, startedAt, finishedAt } = event.outcome;
  const time = new Date(scheduledTime).toISOString();
  return `${jobName} shard ${shardingItem} for ${time} ${status} in ${finishedAt - startedAt} ms`;
}
