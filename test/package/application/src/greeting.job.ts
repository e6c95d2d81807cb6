import { Injectable } from '@nestjs/common';
import { ElasticJob, type ShardingContext, type SimpleJob } from 'nestjs-elasticjob';

@Injectable()
export class Greetings {
  send(line: string): void {
    console.log(line);
  }
}

@ElasticJob({ cron: '* * * * * ?', shardingTotalCount: 2, shardingItemParameters: '0=east,1=west' })
export class GreetingJob implements SimpleJob {
  constructor(private readonly greetings: Greetings) {}

  execute({ shardingParameter }: ShardingContext): void {
    this.greetings.send(`hello ${shardingParameter}`);
  }
}
