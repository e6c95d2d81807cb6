import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ElasticJobModule, loadElasticJobConfig } from 'nestjs-elasticjob';
import { ElasticJobConsoleModule } from 'nestjs-elasticjob/console';
import { GreetingJob, Greetings } from './greeting.job.js';

@Module({
  imports: [
    ElasticJobModule.forRoot(loadElasticJobConfig()),
    ElasticJobConsoleModule.forRoot({ tokens: [{ name: 'test', role: 'viewer', tokenHash: process.env.TOKEN_HASH! }] }),
  ],
  providers: [GreetingJob, Greetings],
})
class AppModule {}

async function bootstrap(): Promise<void> {
  const app = await NestFactory.create(AppModule);
  await app.enableShutdownHooks().listen(process.env.PORT ?? 0, '127.0.0.1');
  console.log(`listening on ${await app.getUrl()}`);
}

void bootstrap();
