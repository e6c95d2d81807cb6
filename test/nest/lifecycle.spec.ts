import { once } from 'node:events';
import { createServer } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { Global, Injectable, Module } from '@nestjs/common';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { Cron, ScheduleModule, SchedulerRegistry } from '@nestjs/schedule';
import { HealthCheckService, TerminusModule } from '@nestjs/terminus';
import {
  ElasticJob,
  elasticJobConfig,
  ElasticJobHealthIndicator,
  ElasticJobMetrics,
  ElasticJobModule,
  ElasticJobService,
  EmbeddedStore,
} from 'nestjs-elasticjob';
import { filter, firstValueFrom } from 'rxjs';
import { systemClock } from '../../libs/elasticjob/src/support/clock.js';
import { deferred } from '../../libs/elasticjob/src/support/waiting.js';
import { freePort } from '../support/servers.js';
import { Applications, runOnce } from './boot.js';

const applications = new Applications();
afterEach(() => applications.close());

@ElasticJob()
class QuietJob {
  execute() {}
}

const next = (service, type) => firstValueFrom(service.events$.pipe(filter((event) => event.type === type)));

test('jobs join after every bootstrap hook and drain before every destroy hook', async () => {
  const order = [];
  const hooks = (name) => ({
    provide: name,
    useValue: {
      onApplicationBootstrap: () => setImmediate().then(() => order.push('boot')),
      onModuleDestroy: () => order.push('destroy'),
    },
  });
  const release = deferred();
  @ElasticJob()
  class SlowJob {
    execute() {
      return release.promise.then(() => order.push('finished'));
    }
  }
  @Module({ providers: [hooks('deep')] })
  class Deep {}
  @Global()
  @Module({ imports: [Deep], providers: [hooks('global')] })
  class Shared {}
  @Module({
    imports: [ElasticJobModule.forRoot({ regCenter: { embedded: true } })],
    providers: [hooks('core'), SlowJob],
  })
  class Core {}
  @Module({ imports: [ElasticJobModule], providers: [hooks('last')] })
  class Last {}

  const app = await applications.compile({ options: null, imports: [Shared, Core, Last], providers: [hooks('root')] });
  const service = app.get(ElasticJobService);
  void next(service, 'joined').then(() => order.push('joined'));
  await app.init();
  await Promise.all([next(service, 'run-started'), service.trigger(SlowJob)]);
  const closed = app.close();
  await setImmediate();
  release.resolve();
  await closed;
  expect(order).toEqual([...Array(5).fill('boot'), 'joined', 'finished', ...Array(5).fill('destroy')]);
});

test('a trigger straight after init() of an HTTP application that never listens is served', async () => {
  const module = await applications.compile({ providers: [QuietJob] });
  const { service } = await applications.init(module.createNestApplication());
  expect(await runOnce(service, QuietJob)).toMatchObject([{ status: 'succeeded' }]);
});

test('closing straight after init() leaves no session and no signal listener', async () => {
  const embedded = new EmbeddedStore(systemClock);
  const listeners = process.listenerCount('SIGTERM');
  const module = await applications.compile({ options: { regCenter: { embedded } }, providers: [QuietJob] });
  const app = await module.createNestApplication().init();
  await app.close();
  await setImmediate();
  await setImmediate();
  expect([embedded.sessionCount, process.listenerCount('SIGTERM')]).toEqual([0, listeners]);
});

test('jobs start when a listen() that failed is retried on another port', async () => {
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const app = (await applications.compile({ providers: [QuietJob] })).createNestApplication();
  await app.listen(holder.address().port, '127.0.0.1').catch(() => app.listen(0, '127.0.0.1'));
  holder.close();
  const { service } = await applications.init(app);
  expect(await runOnce(service, QuietJob)).toMatchObject([{ status: 'succeeded' }]);
});

test('a lifecycle hook that triggers too early is told to use ready(), which works', async () => {
  @Injectable()
  class WarmUp {
    constructor(readonly service: ElasticJobService) {}
    async onApplicationBootstrap() {
      this.refusal = await this.service.trigger(QuietJob).catch((error) => error.message);
      this.outcomes = this.service.ready().then(() => runOnce(this.service, QuietJob));
    }
  }
  const { app } = await applications.boot({ providers: [QuietJob, WarmUp] });
  expect(app.get(WarmUp).refusal).toContain('ready()');
  expect(await app.get(WarmUp).outcomes).toMatchObject([{ status: 'succeeded' }]);
});

test('with enabled: false there is no connection, injection works, and a call says why it cannot', async () => {
  const embedded = new EmbeddedStore(systemClock);
  const { service } = await applications.boot({
    options: { enabled: false, regCenter: { embedded } },
    providers: [QuietJob],
  });
  await expect(service.trigger(QuietJob)).rejects.toThrow('enabled: false');
  expect(Object.keys(embedded.dump())).toEqual(['/']);
});

test("a client triggers a worker's job by its class and runs nothing", async () => {
  const regCenter = { embedded: new EmbeddedStore(systemClock) };
  const worker = await applications.boot({ options: { regCenter }, providers: [QuietJob] });
  const client = await applications.boot({ options: { regCenter, role: 'client', jobs: { quietJob: {} } } });
  expect(regCenter.embedded.sessionCount).toBe(1);
  expect(await runOnce(client.service, QuietJob)).toMatchObject([{ status: 'succeeded' }]);
  expect(await worker.service.instances()).toHaveLength(1);
});

test('a client boots while ZooKeeper is down', async () => {
  const regCenter = {
    serverLists: `127.0.0.1:${await freePort()}`,
    namespace: 'n',
    connectionTimeoutMilliseconds: 200,
  };
  const { service } = await applications.boot({ options: { regCenter, role: 'client' } });
  await expect(service.list()).rejects.toMatchObject({ code: 'REGISTRY_UNAVAILABLE' });
});

test('a second forRoot stops the boot', async () => {
  const imports = [ElasticJobModule.forRoot({ regCenter: { embedded: true } })];
  await expect(applications.boot({ imports })).rejects.toThrow('more than once');
});

test('the cron can come from the environment through ConfigModule, and the boot log gives zone and next time', async () => {
  const env = {
    ELASTICJOB_REG_CENTER_EMBEDDED: 'true',
    ELASTICJOB_JOBS_QUIET_JOB_CRON: '0 0 9 1 1 ? 2099',
    ELASTICJOB_JOBS_QUIET_JOB_TIME_ZONE: 'Asia/Shanghai',
  };
  const jobs = ElasticJobModule.forRootAsync({
    imports: [ConfigModule.forRoot({ ignoreEnvFile: true, load: [elasticJobConfig({ env })] })],
    inject: [ConfigService],
    useFactory: (config) => config.get('elasticjob'),
  });
  await applications.boot({ options: null, imports: [jobs], providers: [QuietJob] });
  expect(applications.logged).toContainEqual(expect.stringMatching(/(?=.*quietJob)(?=.*Asia\/Shanghai)(?=.*2099)/));
});

test("jobs are listed in SchedulerRegistry, and the application's own @Cron fires once a tick", async () => {
  const seconds = [];
  const twice = deferred();
  class Own {
    @Cron('* * * * * *', { name: 'own' })
    tick() {
      if (seconds.push(Math.floor(Date.now() / 1000)) === 2) twice.resolve();
    }
    @ElasticJob('0 0 0 1 1 ? 2099', { name: 'ours', timeZone: 'UTC' })
    yearly() {}
  }
  const { app, service } = await applications.boot({ imports: [ScheduleModule.forRoot()], providers: [Own] });
  const registry = app.get(SchedulerRegistry);
  expect([...registry.getCronJobs().keys()].sort()).toEqual(['ours', 'own']);
  expect(registry.getCronJob('ours').nextDate().toJSDate()).toEqual(new Date('2099-01-01T00:00:00Z'));
  const [finished] = await Promise.all([next(service, 'run-finished'), registry.getCronJob('ours').fireOnTick()]);
  expect(finished.outcome).toMatchObject({ jobName: 'ours', source: 'MANUAL' });
  await twice.promise;
  expect(seconds[1]).toBeGreaterThan(seconds[0]);
});

test('Terminus reports ready only while connected', async () => {
  const app = await applications.compile({ imports: [TerminusModule.forRoot({ logger: false })] });
  const check = () => app.get(HealthCheckService).check([() => app.get(ElasticJobHealthIndicator).isHealthy()]);
  await expect(check()).rejects.toMatchObject({ status: 503 });
  await applications.init(app);
  expect(await check()).toMatchObject({ status: 'ok', info: { elasticjob: { registry: 'connected' } } });
});

test('the Prometheus text is injectable, or says which option it needs', async () => {
  const options = { metrics: { prometheus: true, defaultRegistry: false } };
  const { app, service } = await applications.boot({ options, providers: [QuietJob] });
  await runOnce(service, QuietJob);
  expect(await app.get(ElasticJobMetrics).text()).toContain('quietJob');
  const without = await applications.boot({});
  await expect(without.app.get(ElasticJobMetrics).text()).rejects.toThrow('prometheus: true');
});
