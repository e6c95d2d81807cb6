import { expect, test } from '@jest/globals';
import { createTestCluster, runJob } from 'nestjs-elasticjob/testing';
import { GreetingJob, Greetings } from './greeting.job.js';

test('every shard greets', async () => {
  const lines: string[] = [];
  await runJob(new GreetingJob({ send: (line) => lines.push(line) }));
  expect(lines).toEqual(['hello east', 'hello west']);
});

test('two instances share the shards', async () => {
  const cluster = createTestCluster({ providers: [GreetingJob, { provide: Greetings, useValue: { send() {} } }] });
  const instances = [await cluster.add(), await cluster.add()];
  await cluster.advance(10_000);
  const owners = cluster.outcomes('greetingJob').map(({ instanceId }) => instanceId);
  await cluster.close();
  expect(new Set(owners)).toEqual(new Set(instances.map(({ id }) => id)));
}, 60_000);
