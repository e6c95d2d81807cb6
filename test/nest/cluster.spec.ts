import { afterEach, expect, test } from '@jest/globals';
import { Module } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { ElasticJob, ElasticJobModule } from 'nestjs-elasticjob';
import { createTestCluster } from 'nestjs-elasticjob/testing';

const START = Date.UTC(2030, 0, 1);
let cluster;
afterEach(async () => {
  await cluster.close();
  expect(cluster.clock.pendingTimers).toBe(0);
});

function job(options, execute = (_context) => undefined) {
  @ElasticJob({ name: 'job', ...options })
  class Job {
    execute = execute;
  }
  return Job;
}

async function start(count, options) {
  cluster = createTestCluster({ startTime: new Date(START + 500), ...options });
  const instances = [];
  while (instances.length < count) instances.push(await cluster.add());
  return instances;
}

const succeeded = () => cluster.outcomes().filter(({ status }) => status === 'succeeded');
const secondsRun = () => succeeded().map(({ scheduledTime }) => (scheduledTime - START) / 1000);
const runners = () => new Set(succeeded().map(({ instanceId }) => instanceId));

test('three replicas run a one-shard job once for each fire time', async () => {
  await start(3, { providers: [job({ cron: '0/10 * * * * ?' })] });
  await cluster.advance(40_000);
  expect(secondsRun()).toEqual([10, 20, 30, 40]);
});

test('three instances with one address and one pid each get their own shard', async () => {
  const instances = await start(3, { providers: [job({ cron: '0/10 * * * * ?', shardingTotalCount: 3 })] });
  await cluster.advance(10_000);
  expect(runners()).toEqual(new Set(instances.map(({ id }) => id)));
  expect([runners().size, succeeded().length]).toEqual([3, 3]);
});

test('thirty one-shard jobs spread over three instances', async () => {
  await start(3, { providers: Array.from({ length: 30 }, (_, n) => job({ name: `job${n}`, cron: '0/10 * * * * ?' })) });
  await cluster.advance(10_000);
  expect([runners().size, succeeded().length]).toEqual([3, 30]);
});

test("a deploy that changes only the decorator's cron applies it", async () => {
  const [old] = await start(1, { providers: [job({ cron: '0/10 * * * * ?' })] });
  await cluster.advance(11_000);
  await cluster.add({ providers: [job({ cron: '0/25 * * * * ?' })] });
  await old.stop();
  await cluster.advance(40_000);
  expect(secondsRun()).toEqual([10, 25, 50]);
});

test('a named zone decides the fire time', async () => {
  await start(1, { providers: [job({ cron: '0 1 8 * * ?', timeZone: 'Asia/Shanghai' })] });
  await cluster.advance(120_000);
  expect(secondsRun()).toEqual([60]);
});

test('a yearly job does not run at boot, nor again when the clock steps back', async () => {
  await start(1, { providers: [job({ cron: '0 1 0 1 1 ?', timeZone: 'UTC' })] });
  await cluster.advance(59_000);
  cluster.clock.stepWallTime(-1);
  await cluster.advance(500);
  expect(secondsRun()).toEqual([]);
  await cluster.advance(100);
  cluster.clock.stepWallTime(-200);
  await cluster.advance(60_000);
  expect(secondsRun()).toEqual([60]);
});

test('a thousand jobs share a handful of timers', async () => {
  await start(1, {
    providers: Array.from({ length: 1000 }, (_, n) => job({ name: `job${n}`, cron: '0/10 * * * * ?' })),
  });
  await cluster.advance(10_000);
  expect(succeeded()).toHaveLength(1000);
  expect(cluster.events.filter(({ type }) => type === 'joined')).toHaveLength(1);
  expect(cluster.clock.pendingTimers).toBeLessThan(10);
});

test('with schedule: false a job runs only when triggered', async () => {
  const [{ service }] = await start(1, { providers: [job({ cron: '* * * * * ?' })], elasticJob: { schedule: false } });
  await cluster.advance(5000);
  await cluster.until((await service.trigger('job')).result());
  expect(succeeded().map(({ source }) => source)).toEqual(['MANUAL']);
});

test('stop() lets a run finish, and after crash() the run fails over', async () => {
  const options = { cron: '0/20 * * * * ?', failover: true, strategy: 'FIRST' };
  const [first, second, third] = await start(3, { providers: [job(options, () => cluster.sleep(5000))] });
  await cluster.advance(21_000);
  await first.stop();
  await cluster.advance(16_000);
  await second.crash();
  await cluster.advance(10_000);
  expect(succeeded()).toMatchObject([
    { instanceId: first.id, attempt: 1 },
    { instanceId: third.id, attempt: 2, source: 'FAILOVER' },
  ]);
});

test('the shards of a stream that never runs dry still move, and shutdown completes', async () => {
  @ElasticJob({ cron: '0/10 * * * * ?', shardingTotalCount: 2, props: { 'streaming.process': true } })
  class Stream {
    fetchData = () => [1];
    processData = () => cluster.sleep(300);
  }
  await start(1, { providers: [Stream] });
  await cluster.advance(12_000);
  const second = await cluster.add();
  await cluster.advance(10_000);
  expect(cluster.events).toContainEqual(expect.objectContaining({ type: 'run-started', instanceId: second.id }));
  const before = cluster.clock.now();
  await second.stop();
  expect(cluster.clock.now() - before).toBeLessThan(1000);
  expect(cluster.outcomes().map(({ status }) => status)).toEqual(['succeeded', 'succeeded']);
});

test("an application's own root module runs with no server, and its providers can be overridden", async () => {
  const regCenter = { serverLists: '127.0.0.1:1', namespace: 'production' };
  @Module({
    imports: [ElasticJobModule.forRoot({ regCenter, tracing: { url: 'mysql://127.0.0.1:1/history' } })],
    providers: [job({ cron: '0/10 * * * * ?' }), { provide: 'mailer', useValue: 'real' }],
  })
  class AppModule {}
  const compile = (metadata) =>
    Test.createTestingModule(metadata).overrideProvider('mailer').useValue('fake').compile();
  const [{ app }] = await start(2, { application: AppModule, compile });
  await cluster.advance(10_000);
  expect([secondsRun(), app.get('mailer')]).toEqual([[10], 'fake']);
});
