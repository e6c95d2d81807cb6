import { expect, it } from '@jest/globals';
import { resolveJob } from '../../libs/elasticjob/src/config/job-options.js';
import { resolveModuleOptions } from '../../libs/elasticjob/src/config/module-options.js';
import { run } from '../support/servers/programs.js';
import { installJava } from './install-java.js';

const STARTER = 'org.apache.shardingsphere.elasticjob.lite.spring.boot';
const BY_TYPE = { int: 5000, boolean: true, 'java.util.Properties': { batch: 7 } };
const BY_KEY = {
  ...{ serverLists: '127.0.0.1:2181', digest: 'user:password', cron: '0/5 * * * * ?', timeZone: 'GMT+08:00' },
  ...{ shardingItemParameters: '0=A', jobShardingStrategyType: 'ROUND_ROBIN', jobErrorHandlerType: 'LOG' },
  ...{ elasticJobClass: 'com.example.SyncJob', type: 'RDB', excludeJobNames: [], port: 9888 },
  dataSource: { url: 'jdbc:mysql://127.0.0.1/jobs', 'driver-class-name': 'com.mysql.cj.jdbc.Driver' },
};

/** Every property of one of the starter's classes, in kebab case, with a value that suits it. */
async function propertiesOf(className) {
  const { stdout } = await run('javap', ['-p', '-cp', await installJava(), `${STARTER}.${className}`]);
  const fields = [...stdout.matchAll(/private (.+) (\w+);/g)];
  expect(fields).not.toEqual([]);
  const kebab = (key) => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return Object.fromEntries(fields.map(([, type, key]) => [kebab(key), BY_KEY[key] ?? BY_TYPE[type] ?? 'text']));
}

it("every key of Java's Spring Boot starter is honoured, or accepted with a notice", async () => {
  const job = await propertiesOf('job.ElasticJobConfigurationProperties');
  const options = resolveModuleOptions({
    'reg-center': await propertiesOf('reg.ZookeeperProperties'),
    tracing: await propertiesOf('tracing.TracingProperties'),
    dump: await propertiesOf('reg.snapshot.SnapshotServiceProperties'),
    jobs: { byClass: { ...job, 'elastic-job-type': undefined }, byType: { ...job, 'elastic-job-class': undefined } },
  });
  expect(options).toMatchObject({ regCenter: { digest: 'user:password' }, dump: { port: 9888, host: '127.0.0.1' } });
  expect(resolveJob('byClass', options.jobs.byClass)).toMatchObject({
    elasticJobClass: 'SyncJob',
    settings: { cron: '0/5 * * * * ?', shardingTotalCount: 5000, strategy: 'ROUND_ROBIN', props: { batch: '7' } },
  });
  for (const key of ['jobBootstrapBeanName', 'jobExecutorServiceHandlerType', 'maxRetries'])
    expect(options.notices).toContainEqual(expect.stringContaining(key));
}, 600_000);
