import { afterEach, expect, test } from '@jest/globals';
import { Controller, Inject, Injectable, Module, Scope } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { AbstractDistributeOnceElasticJobListener, ElasticJob, JobHandler, JobType } from 'nestjs-elasticjob';
import { Applications, runOnce } from './boot.js';

const applications = new Applications();
const calls = [];
afterEach(async () => {
  await applications.close();
  calls.length = 0;
});

class Recording {
  execute(context) {
    calls.push(context.jobName);
  }
}

const names = async (service) => (await service.list()).map(({ name }) => name).sort();

test('jobs are found however Nest provides them, each once', async () => {
  @ElasticJob()
  class Plain extends Recording {}
  @ElasticJob('0 0 0 1 1 ?', { name: 'value' })
  class Value extends Recording {}
  @ElasticJob()
  class Made extends Recording {}
  @ElasticJob()
  class Base extends Recording {}
  class Derived extends Base {}
  const wrap = (_target, _key, descriptor) => {
    const inner = descriptor.value;
    descriptor.value = function (...args) {
      return inner.apply(this, args);
    };
  };
  @Controller()
  class Reports {
    label = 'reports.send';
    @wrap
    @ElasticJob()
    send() {
      calls.push(this.label);
    }
  }
  @Module({ providers: [Plain] })
  class Feature {}

  const { service } = await applications.boot({
    imports: [Feature],
    controllers: [Reports],
    providers: [
      Plain,
      { provide: 'alias', useExisting: Plain },
      { provide: 'value', useValue: new Value() },
      { provide: 'made', useFactory: async () => new Made() },
      { provide: 'derived', useClass: Derived },
      ...[null, 7, Object.create(null)].map((useValue) => ({ provide: Symbol(), useValue })),
    ],
  });
  const expected = ['derived', 'made', 'plain', 'reports.send', 'value'];
  expect(await names(service)).toEqual(expected);
  for (const job of [Derived, Made, Plain, Reports, Value]) await runOnce(service, job);
  expect(calls).toEqual(expected);
  expect(applications.logged.join('\n')).not.toContain('Base is decorated');
});

test('a transient job, and one with a request-scoped dependency, get a fresh instance for each run', async () => {
  @Injectable({ scope: Scope.REQUEST })
  class Tenant {
    constructor(@Inject(REQUEST) readonly request) {}
  }
  @ElasticJob({ shardingTotalCount: 2 })
  class Scoped {
    constructor(readonly tenant: Tenant) {}
    execute(context) {
      calls.push([this, this.tenant.request === context]);
    }
  }
  @ElasticJob({ shardingTotalCount: 2 })
  @Injectable({ scope: Scope.TRANSIENT })
  class Transient {
    constructed = true;
    execute() {
      calls.push([this, this.constructed]);
    }
  }
  const { service } = await applications.boot({
    providers: [Tenant, Scoped, Transient, { provide: 'alias', useExisting: Scoped }],
  });
  await runOnce(service, Scoped);
  await runOnce(service, Transient);
  expect(new Set(calls.map(([instance]) => instance)).size).toBe(4);
  expect(calls.map(([, fine]) => fine)).toEqual([true, true, true, true]);
});

test('a Spring Boot block declares jobs by class name, and renames a decorated one instead of doubling it', async () => {
  class LegacyJob extends Recording {}
  @ElasticJob({ shardingTotalCount: 2 })
  class StockJob extends Recording {}
  const jobs = {
    legacy: { 'elastic-job-class': 'com.example.LegacyJob', 'job-bootstrap-bean-name': 'bean' },
    stock: { 'elastic-job-class': 'com.example.StockJob' },
  };
  const { service } = await applications.boot({ options: { jobs }, providers: [LegacyJob, StockJob] });
  expect(await names(service)).toEqual(['legacy', 'stock']);
  await runOnce(service, LegacyJob);
  await runOnce(service, StockJob);
  expect(calls).toEqual(['legacy', 'stock', 'stock']);
  expect(applications.logged).toContainEqual(expect.stringMatching(/^warn: .*jobBootstrapBeanName has no effect/));
});

test("a job type of the application's own gets the job's local props", async () => {
  @JobType('SQL')
  class SqlType {
    createHandler({ name, props }) {
      return (context) => calls.push([name, props.password, context.shardingItem]);
    }
  }
  const jobs = { vacuum: { elasticJobType: 'sql', props: { password: 'p' } } };
  const { service } = await applications.boot({ options: { jobs }, providers: [SqlType] });
  await runOnce(service, 'vacuum');
  expect(calls).toEqual([['vacuum', 'p', 0]]);
});

test('listeners, strategies and error handlers are providers', async () => {
  class Everywhere {
    beforeJobExecuted = ({ jobName }) => calls.push(`before ${jobName}`);
  }
  class Once extends AbstractDistributeOnceElasticJobListener {
    doBeforeJobExecutedAtLastStarted() {}
    doAfterJobExecutedAtLastCompleted({ outcomes }) {
      completed(outcomes.map(({ status }) => status));
    }
  }
  class AllOnFirst {
    sharding([first]) {
      calls.push('strategy');
      return new Map([[first.id, [0]]]);
    }
  }
  class Pager {
    handleException = (jobName, cause) => calls.push(`${jobName}: ${cause.message}`);
  }
  @ElasticJob({ jobListenerTypes: 'Once', strategy: AllOnFirst, jobErrorHandlerType: 'Pager' })
  class Failing {
    execute() {
      throw new Error('broken');
    }
  }
  let completed;
  const statuses = new Promise((resolve) => (completed = resolve));
  const { service } = await applications.boot({
    options: { defaults: { listeners: [Everywhere] } },
    providers: [Everywhere, Once, AllOnFirst, Pager, Failing],
  });
  await runOnce(service, Failing);
  expect(await statuses).toEqual(['failed']);
  expect(new Set(calls)).toEqual(new Set(['strategy', 'before failing', 'failing: broken']));
});

test('a handler runs the jobs that are made at run time', async () => {
  class Reports {
    @JobHandler('report', { concurrency: 2 })
    send(context) {
      calls.push(context.jobParameter);
    }
  }
  const { service } = await applications.boot({ providers: [Reports] });
  await service.upsert('report-acme', { handler: 'report', jobParameter: 'acme' });
  await runOnce(service, 'report-acme');
  expect(calls).toEqual(['acme']);
});

test('a decorated class that no module provides gets a warning', async () => {
  @ElasticJob()
  class Forgotten extends Recording {}
  await applications.boot({});
  expect(applications.logged).toContainEqual(
    expect.stringMatching(`^warn: ${Forgotten.name} is decorated but never runs`),
  );
});

function job(options, body = Recording) {
  @ElasticJob(options)
  class Job extends body {}
  return Job;
}
class Unprovided {}
class Methodless {}
@JobHandler('h', { concurrency: 0 })
class BadHandler extends Recording {}

test.each(
  [
    [/Job "job".*cron.*"61 \* \* \* \* \?"/, [job({ cron: '61 * * * * ?' })]],
    [/Job "job".*timeZone.*Mars\/Base/, [job({ timeZone: 'Mars/Base' })]],
    [/Job "job".*shardingTotalCount.*0/, [job({ shardingTotalCount: 0 })]],
    [/Job "job".*shardingItemParameters/, [job({ shardingItemParameters: '5=A' })]],
    [/Job "job".*"failOverr".*"failover"/, [job({ failOverr: true })]],
    [/a\/b/, [job({ name: 'a/b' })]],
    [/Job "same": both Job and Job/, [job({ name: 'same' }), job({ name: 'same' })]],
    [/Job "job": Job must have execute/, [job({}, Methodless)]],
    [/Job "job": listener "Unprovided" is not a provider/, [job({ listeners: [Unprovided] })]],
    [/Job "job": strategy "Methodless" must have sharding/, [job({ strategy: Methodless }), Methodless]],
    [/Job "job".*PAGER/, [job({ jobErrorHandlerType: 'PAGER' })]],
    [/Job handler "h": concurrency cannot be 0/, [BadHandler]],
    [/Job "jbo" is configured.*"job"/, [job({})], { jobs: { jbo: {} } }],
    [/Job "a": elasticJobClass "Recordin".*"Recording"/, [Recording], { jobs: { a: { elasticJobClass: 'Recordin' } } }],
    [/Job "a": elasticJobType cannot be "FTP".*SCRIPT, HTTP/, [], { jobs: { a: { elasticJobType: 'FTP' } } }],
    [/Job "a".*script.command.line/, [], { jobs: { a: { elasticJobType: 'SCRIPT' } } }],
    [/serverLists is missing/, [], { regCenter: { namespace: 'n' } }],
  ].map(([message, providers, options]) => [message, { providers, options }]),
)('the boot stops with %s', async (message, metadata) => {
  await expect(applications.boot(metadata)).rejects.toMatchObject({
    code: 'INVALID_CONFIGURATION',
    message: expect.stringMatching(message),
  });
});

test('a dependency cycle stops the boot of an HTTP application too', async () => {
  const module = await applications.compile({
    providers: [job({ name: 'a', dependsOn: 'b' }), job({ name: 'b', dependsOn: 'a' })],
  });
  await expect(module.createNestApplication().init()).rejects.toThrow(/a.*b.*a/);
});
