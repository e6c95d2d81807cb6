import { afterEach, expect, test } from '@jest/globals';
import { Injectable, Logger } from '@nestjs/common';
import { ElasticJob } from 'nestjs-elasticjob';
import { createTestCluster } from 'nestjs-elasticjob/testing';

const MINUTE = 60_000;
let cluster, notices, broken;

@Injectable()
class Pager {
  handleAlert({ state, kind }) {
    notices.push(`${state} ${kind}`);
  }
}

@ElasticJob({ name: 'sync', cron: '0/10 * * * * ?', shardingTotalCount: 3 })
class SyncJob {
  execute() {
    if (broken) throw new Error('No stock');
  }
}

@ElasticJob({ name: 'sync', cron: '0/10 * * * * ?' })
class OneShardJob extends SyncJob {}

async function start(count, job = SyncJob) {
  [notices, broken] = [[], false];
  cluster = createTestCluster({ providers: [job, Pager], elasticJob: { alerts: { handlers: [Pager] } } });
  const instances = [];
  while (instances.length < count) instances.push(await cluster.add());
  Logger.overrideLogger(false);
  await cluster.advance(6 * MINUTE);
  return instances;
}

afterEach(async () => {
  await cluster.close();
  expect(cluster.clock.pendingTimers).toBe(0);
});

test('failures on three instances are one incident, which outlives the instance that opened it', async () => {
  const [first] = await start(3);
  broken = true;
  await cluster.advance(5 * MINUTE);
  await first.crash();
  await cluster.advance(15 * MINUTE);
  broken = false;
  await cluster.advance(2 * MINUTE);
  expect(notices).toEqual(['firing failed', 'reminder failed', 'resolved failed']);
});

test.each([1, 2])('a rolling deploy of %i replicas alerts nobody', async (replicas) => {
  for (const old of await start(replicas)) {
    await cluster.add();
    await cluster.advance(MINUTE);
    await old.stop();
  }
  await cluster.advance(10 * MINUTE);
  expect(notices).toEqual([]);
});

test.each([0, 1])('when instance %i of two dies, the survivor says that it is alone', async (victim) => {
  await (await start(2, OneShardJob))[victim].crash();
  await cluster.advance(6 * MINUTE);
  await cluster.add();
  await cluster.advance(2 * MINUTE);
  expect(notices).toEqual(['firing single-instance', 'resolved single-instance']);
});

test('a client with a watchdog alerts when every instance is gone', async () => {
  const [only] = await start(1);
  const handlers = [new Pager()];
  await cluster.add({ providers: [], elasticJob: { role: 'client', alerts: { handlers, watchdog: true } } });
  await only.crash();
  await cluster.advance(3 * MINUTE);
  expect(notices).toEqual(['firing no-instances']);
  await cluster.add();
  await cluster.advance(3 * MINUTE);
  expect(notices).toContain('resolved no-instances');
});
