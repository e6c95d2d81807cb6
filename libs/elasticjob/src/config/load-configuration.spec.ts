import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { Test } from '@nestjs/testing';
import { parse } from 'yaml';
import { elasticJobConfig, loadElasticJobConfig } from './load-configuration.js';
import { type ResolvedModuleOptions, resolveModuleOptions } from './module-options.js';
import type { Environment } from './placeholders.js';

const folder = mkdtempSync(join(tmpdir(), 'elasticjob-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function load(yaml: string | Buffer, env: Environment = {}): ResolvedModuleOptions {
  return resolveModuleOptions(loadElasticJobConfig({ file: write('application.yml', yaml), env }), {});
}

const CLEAN = `elasticjob:
  reg-center:
    server-lists: zk1:2181,zk2:2181
    namespace: shop
  jobs:
    stockSyncJob:
      cron: 0 0/5 * ? * MON
      sharding-total-count: 2
      sharding-item-parameters: 0=北京,1=上海
      failover: true
`;

const STARTER = `elasticjob:
  enabled: true
  regCenter:
    server-lists: \${ZK:localhost:2181}
    namespace: shop
    base-sleep-time-milliseconds: 1000
    max-sleep-time-milliseconds: 3000
    max-retries: 3
    session-timeout-milliseconds: 0
    connection-timeout-milliseconds: 0
    digest: user:password
  tracing:
    type: RDB
    data-source: { url: 'jdbc:mysql://db/history', username: root, password: 1234, driver-class-name: a.Driver }
    exclude-job-names: [scriptJob]
  dump: { port: 9888, enabled: true }
  jobs:
    simpleJob:
      elastic-job-class: com.example.job.SimpleJob
      cron: 0/5 * * * * ?
      time-zone: GMT+08:00
      sharding-total-count: 3
      sharding-item-parameters: 0=Beijing,1=Shanghai,2=Guangzhou
      job-parameter:
      description: Example
      monitor-execution: false
      failover: false
      misfire: false
      max-time-diff-seconds: -1
      reconcile-interval-minutes: 0
      job-sharding-strategy-type: ODEVITY
      job-executor-thread-pool-size-provider-type: CPU
      job-executor-service-handler-type: CPU
      job-error-handler-type: LOG
      job-listener-types: [audit]
      disabled: false
      overwrite: true
    scriptJob:
      elasticJobType: SCRIPT
      jobBootstrapBeanName: scriptBean
      props:
        script.command.line: echo hello
        email: { useSsl: false, port: 25 }
`;

describe("a Spring Boot starter's block", () => {
  it('works as it stands, from a file or passed raw', () => {
    const options = load(STARTER);
    expect(resolveModuleOptions(parse(STARTER), {})).toEqual(options);
    expect(options.jobs.simpleJob).toMatchObject({ elasticJobClass: 'SimpleJob', strategy: 'ODEVITY', misfire: false });
    expect(options.jobs.scriptJob?.props).toEqual({
      'script.command.line': 'echo hello',
      'email.useSsl': 'false',
      'email.port': '25',
    });
    expect(options.notices.map((notice) => /(\w[\w-]+) has no effect/.exec(notice)?.[1])).toEqual([
      'baseSleepTimeMilliseconds',
      'maxSleepTimeMilliseconds',
      'maxRetries',
      'jobBootstrapBeanName',
      'jobExecutorThreadPoolSizeProviderType',
      'jobExecutorServiceHandlerType',
      'driver-class-name',
    ]);
  });

  it("uses the file's other properties, and its data source for tracing", () => {
    const spring =
      'spring:\n  application.name: billing\n  datasource: { url: "jdbc:mysql://db/a", password: "${PW}" }\n';
    const yaml = `${spring}${CLEAN.replace('shop', '${spring.application.name}')}  tracing.type: rdb\n`;
    const options = load(yaml, { PW: 'a${b}' });
    expect(options.regCenter.namespace).toBe('billing');
    expect(options.tracing?.dataSource).toEqual({ url: 'jdbc:mysql://db/a', password: 'a${b}' });
  });

  it("applies a profile's document only when that profile is active", () => {
    const yaml = `${CLEAN}---\nspring.config.activate.on-profile: prod\nelasticjob.reg-center.namespace: live\n`;
    expect(load(yaml).regCenter.namespace).toBe('shop');
    expect(load(yaml, { SPRING_PROFILES_ACTIVE: 'eu, prod' }).regCenter.namespace).toBe('live');
  });
});

describe('YAML as people write it', () => {
  it.each(
    Object.entries({
      'CRLF and a byte-order mark': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
      'CR alone': CLEAN.replaceAll('\n', '\r'),
      comments: CLEAN.replaceAll('\n', ' # note\n'),
      anchors: `shared: &shared { failover: true }\n${CLEAN.replace('failover: true', '<<: *shared')}`,
      'several documents': `---\n${CLEAN.replace('shop', 'old')}---\n---\nelasticjob: { regCenter: { namespace: shop } }`,
      'snake keys': CLEAN.replaceAll('-', '_'),
      'dotted keys': `${CLEAN.replace('      failover: true\n', '')}elasticjob.jobs.stockSyncJob.failover: true`,
      'quoted values': CLEAN.replace(/: (.+)/g, ': "$1"'),
      'loose values': CLEAN.replace('? * MON', ' ?  * mon').replace(',zk2', ', zk2').replace('shop', '/shop'),
      'loose item parameters': CLEAN.replace('0=北京,1=上海', '0 = 北京, 1 = 上海,'),
      'a list of item parameters': CLEAN.replace('0=北京,1=上海', '[北京, 上海]'),
    }),
  )('%s', (_form, yaml) => {
    expect(load(yaml)).toEqual(load(CLEAN));
  });

  it('keeps the digits of text that looks like a number', () => {
    const options = load(`${CLEAN}      job-parameter: 010\n  instance: { version: 1.10 }`);
    expect([options.jobs.stockSyncJob?.jobParameter, options.instance.version]).toEqual(['010', '1.10']);
  });

  it.each([
    [CLEAN.replace('0 0/5 * ? * MON', '*/5 * * * *'), 'line 7: YAML reads a cron that starts with * as an alias'],
    [CLEAN.replace('0 0/5 * ? * MON', '* * * * * ?'), 'line 7: YAML reads a cron that starts with * as an alias'],
    [CLEAN.replace('北京,', '北京，'), /Job "stockSyncJob": shardingItemParameters .* full-width comma/],
    [`${CLEAN}      failover: false`, 'line 11: Map keys must be unique'],
    [CLEAN.replace('  jobs', '\u00a0\u00a0jobs'), 'line 5: there is a no-break space'],
    [CLEAN.replace('namespace: ', 'namespace：'), /line 4: .* full-width space or colon/],
    ['server: { port: 1 }', 'it has no "elasticjob:" block'],
    [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), 'save it as UTF-8'],
  ])('names the cause and the place of a mistake, case %#', (yaml, message) => {
    expect(() => load(yaml)).toThrow(message);
  });

  it('refuses a file that is not there', () => {
    expect(() => loadElasticJobConfig({ file: join(folder, 'none.yml') })).toThrow(/none.yml: ENOENT/);
  });
});

describe('the environment', () => {
  it("wins over the file, in each of Spring's forms", () => {
    const options = load(`${CLEAN}      props: { batchSize: 1 }`, {
      ELASTICJOB_REG_CENTER_SERVER_LISTS: 'zk9:2181',
      ELASTICJOB_REGCENTER_SESSIONTIMEOUTMILLISECONDS: '6000',
      ELASTICJOB_REG_CENTER_DIGEST: 'user:${x}',
      ELASTICJOB_JOBS_STOCK_SYNC_JOB_FIXED_RATE_MILLISECONDS: '500',
      ELASTICJOB_JOBS_STOCKSYNCJOB_PROPS_BATCH_SIZE: '2',
      ELASTICJOB_JOBS_OTHER_JOB_JOB_PARAMETER: 'x',
      ELASTICJOB_JOBS_OTHER_JOB_PROPS_EMAIL_USE_SSL: 'false',
      ELASTICJOB_JOBS_OTHER_JOB_PAUSE_PERIODS_0_WEEKDAYS: 'SAT,SUN',
      ELASTICJOB_DEFAULTS_RETRY_ATTEMPTS: '3',
      ELASTICJOB_INSTANCE_LABELS_TRACK: 'canary',
      ELASTICJOB_TRACING_DATA_SOURCE_URL: 'sqlite:history.db',
      ELASTICJOB_SCHEDULE: 'false',
    });
    expect(options).toMatchObject({
      regCenter: { serverLists: 'zk9:2181', namespace: 'shop', sessionTimeoutMilliseconds: 6000, digest: 'user:${x}' },
      defaults: { retry: { attempts: 3 } },
      instance: { labels: { track: 'canary' } },
      tracing: { dataSource: { url: 'sqlite:history.db' } },
      schedule: false,
      jobs: {
        stockSyncJob: { fixedRateMilliseconds: 500, shardingTotalCount: 2, props: { batchSize: '2' } },
        other_job: {
          jobParameter: 'x',
          props: { 'email.useSsl': 'false' },
          pausePeriods: [{ weekdays: ['SAT', 'SUN'] }],
        },
      },
    });
    expect(options.jobs.stockSyncJob).not.toHaveProperty('cron');
  });

  it('boots beside variables that are not options', () => {
    const options = load(CLEAN, {
      ELASTICJOB_PORT: 'tcp://10.0.0.1:80',
      ELASTICJOB_DUMP_PORT: 'tcp://10.0.0.1:80',
      ELASTICJOB_JOBS_SERVICE_HOST: '10.0.0.1',
      ELASTICJOB_JOBS_PORT_80_TCP_ADDR: '10.0.0.1',
      ELASTICJOB_CONSOLE_PORT: '8088',
      ELASTICJOB_HOME: '/opt',
    });
    expect(options).toEqual({
      ...load(CLEAN),
      notices: ['The variable ELASTICJOB_HOME names no option, so only a placeholder can use it.'],
    });
  });

  it('refuses a mistyped job option', () => {
    expect(() => load(CLEAN, { ELASTICJOB_JOBS_STOCK_SYNC_JOB_CORN: '@daily' })).toThrow('Did you mean _CRON?');
  });

  it('includes what ConfigModule read from .env', async () => {
    const envFilePath = write('.env', '# local\r\nELASTICJOB_REG_CENTER_NAMESPACE="laptop"\r\n');
    try {
      const factory = elasticJobConfig({ file: write('application.yml', CLEAN) });
      const imports = [ConfigModule.forRoot({ envFilePath, load: [factory] })];
      const config = (await Test.createTestingModule({ imports }).compile()).get(ConfigService);
      expect(config.get('elasticjob.regCenter')).toEqual({ serverLists: 'zk1:2181,zk2:2181', namespace: 'laptop' });
    } finally {
      delete process.env.ELASTICJOB_REG_CENTER_NAMESPACE;
    }
  });
});
