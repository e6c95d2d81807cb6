// A Nest application with the package's default options.
import { Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ElasticJob, ElasticJobModule, ElasticJobService, JobHandler, type ShardingContext } from 'nestjs-elasticjob';
import { jobIndex, jobName, Recorder } from './protocol.js';

const recorder = new Recorder();
const { plan } = recorder;

class Recording {
  execute(context: ShardingContext): Promise<void> | undefined {
    return recorder.handle(jobIndex(context.jobName), context.shardingItem, context.scheduledTime.getTime());
  }
}

@JobHandler('recording')
class RunTimeHandler extends Recording {}

function declareJob(index: number): Type {
  @ElasticJob({
    name: jobName(index),
    cron: plan.cron === null ? undefined : (plan.cron ?? '* * * * * ?'),
    shardingTotalCount: plan.shards,
    failover: plan.failover,
    dependsOn: plan.chain && index > 0 ? jobName(index - 1) : undefined,
  })
  class Job extends Recording {}
  return Job;
}

@Module({
  imports: [
    ElasticJobModule.forRoot({
      regCenter: {
        serverLists: plan.server,
        namespace: plan.namespace,
        sessionTimeoutMilliseconds: plan.sessionMilliseconds,
      },
      ...(plan.historyUrl && { tracing: { url: plan.historyUrl }, metrics: { prometheus: true } }),
    }),
  ],
  providers: plan.jobs === 0 ? [RunTimeHandler] : Array.from({ length: plan.jobs }, (_, index) => declareJob(index)),
})
class AppModule {}

const app = await NestFactory.createApplicationContext(AppModule, { logger: ['error', 'warn'] });
await app.get(ElasticJobService).ready();
await recorder.serve(() => app.close());
