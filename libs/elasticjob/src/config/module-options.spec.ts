import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { EmbeddedStore } from '../registry/embedded/embedded-store.js';
import { systemClock } from '../support/clock.js';
import { IGNORED_JOB_OPTIONS, jobOptionsSchema } from './job-schema.js';
import { resolveModuleOptions } from './module-options.js';
import { moduleOptionsSchema } from './module-schema.js';

const regCenter = { serverLists: 'zk:2181', namespace: 'jobs' };

describe('resolveModuleOptions', () => {
  it('applies the defaults, also for a timeout of 0', () => {
    expect(resolveModuleOptions({ regCenter: { ...regCenter, sessionTimeoutMilliseconds: 0 } })).toMatchObject({
      regCenter: { ...regCenter, sessionTimeoutMilliseconds: 10_000, connectionTimeoutMilliseconds: 15_000 },
      role: 'worker',
      enabled: true,
      schedule: true,
      instance: { weight: 1, labels: {} },
      shutdownGraceMilliseconds: 25_000,
      dump: { host: '127.0.0.1' },
      notices: [],
    });
  });

  it('needs no registry when it is disabled', () => {
    expect(resolveModuleOptions({ enabled: 'false' }).enabled).toBe(false);
  });

  it.each([
    [' a:1 , b:2, ', '/jobs', 'a:1,b:2', 'jobs'],
    [['a', '[::1]:2'], 'jobs', 'a:2181,[::1]:2', 'jobs'],
    ['a:1,b:2/apps/prod', 'jobs/', 'a:1,b:2', 'apps/prod/jobs'],
  ])('reads the servers %j and the namespace %j', (given, givenNamespace, serverLists, namespace) => {
    const options = resolveModuleOptions({ regCenter: { serverLists: given, namespace: givenNamespace } });
    expect(options.regCenter).toMatchObject({ serverLists, namespace });
  });

  it('passes instances, classes and handler objects through untouched', () => {
    class Listener {}
    const store = new EmbeddedStore(systemClock);
    const handler = { 'alert-count': 0, handleAlert: (): void => undefined };
    const options = resolveModuleOptions({
      regCenter: { embedded: store },
      defaults: { listeners: [Listener] },
      alerts: { handlers: [handler] },
    });
    expect(options.regCenter.embedded).toBe(store);
    expect(options.defaults.listeners?.[0]).toBe(Listener);
    expect(options.alerts.handlers[0]).toBe(handler);
  });

  it('renames options, but not jobs, props, labels or headers', () => {
    const options = resolveModuleOptions({
      'reg-center.server-lists': 'zk',
      reg_center: { NAMESPACE: 'jobs' },
      instance: { labels: { 'app.kubernetes.io/part-of': 'shop' } },
      alerts: { webhook: { url: 'https://hooks.example/a', headers: { 'X-Api-Key': 'k' } } },
      'jobs.my-job.props.Batch_size': 5,
      'jobs.my-job.pause-periods[0].weekdays': 'SAT',
      'jobs.my-job.pause-periods[0].times': '01:00-02:00',
      jobs: { 'reports.retry': { 'job-parameter': 7 }, '[a.b]': { failover: 'yes' }, 'c.d.retry': { attempts: 2 } },
    });
    expect(options.instance.labels).toEqual({ 'app.kubernetes.io/part-of': 'shop' });
    expect(options.alerts.webhook?.headers).toEqual({ 'X-Api-Key': 'k' });
    expect(options.jobs).toEqual({
      'my-job': { props: { Batch_size: '5' }, pausePeriods: [{ weekdays: ['SAT'], times: ['01:00-02:00'] }] },
      'reports.retry': { jobParameter: '7' },
      'a.b': { failover: true },
      'c.d': { retry: { attempts: 2 } },
    });
  });

  it('fills in placeholders', () => {
    const job = { cron: '${CRON:0 0 * * * ?}', jobParameter: '${A:${B:{"x":1}}} \\${HOME}', timeZone: '${ZONE:}' };
    const raw = { regCenter: { serverLists: '${ZK:localhost:2181}', namespace: '${app.name}' }, jobs: { job } };
    const options = resolveModuleOptions({ ...raw, tracing: { type: '${TRACING:}' } }, { APP_NAME: 'shop' });
    expect(options.regCenter).toMatchObject({ serverLists: 'localhost:2181', namespace: 'shop' });
    expect(options.jobs.job).toEqual({ cron: '0 0 * * * ?', jobParameter: '{"x":1} ${HOME}' });
    expect(options.tracing).toBeUndefined();
    expect(() => resolveModuleOptions(raw, {})).toThrow('regCenter.namespace refers to ${app.name}, which is not set');
  });

  it.each([
    [undefined, 'regCenter.serverLists is missing: expected host:port'],
    [{ regCenter: { serverLists: 'zk', namespace: '/' } }, 'regCenter.namespace cannot be "/": expected a name'],
    [{ regCenter: { serverLists: '', namespace: 'a' } }, 'regCenter.serverLists is missing'],
    [{ regCenter: { ...regCenter, serverLists: 'a:1，b:2' } }, 'full-width comma'],
    [{ regCenter: { ...regCenter, serverLists: '::1:2181' } }, 'goes in brackets'],
    [{ regCenter: { ...regCenter, serverLists: 'zk:99999' } }, 'a port must be 1 to 65535'],
    [{ regCenter: { ...regCenter, serverLists: 'a:1/x,b:2/x' } }, 'after the last server'],
    [{ regCentre: regCenter }, 'unknown option "regCentre". Did you mean "regCenter"?'],
    [{ regCenter, role: 'web' }, 'role cannot be "web": expected "worker" or "client"'],
    [{ regCenter, jobs: { a: { corn: '* * * * *' } } }, 'Job "a": unknown option "corn". Did you mean "cron"?'],
    [{ regCenter, 'jobs.a.corn': '* * * * *' }, 'Job "a": unknown option "corn"'],
    [{ regCenter, jobs: { a: { cron: '* *' } } }, 'Job "a": cron cannot be "* *": it has 2 fields'],
    [{ regCenter, jobs: { 'a/b': {} } }, 'A job\'s name cannot be "a/b"'],
    [{ regCenter, tracing: { type: 'LOG', retention: 3 } }, 'Did you mean "retentionDays"?'],
  ])('refuses %j', (raw, message) => {
    expect(() => resolveModuleOptions(raw)).toThrow(message);
  });

  it.each([
    { regCenter: { ...regCenter, digest: 'hunter2' } },
    { regCenter: { ...regCenter, serverLists: 'admin:hunter2@zk:2181' } },
    { regCenter, tracing: 'mysql://root:hunter2@db/history' },
    { regCenter, alerts: { dingtalk: { webhook: 'robot/send?token=hunter2' } } },
    { regCenter, alerts: { email: [{ password: 'hunter2' }] } },
    { regCenter, jobs: { a: { props: 'email.password=hunter2' } } },
  ])('keeps the secret out of the error for %j', (raw) => {
    expect(() => resolveModuleOptions(raw)).toThrow('is not valid');
    expect(() => resolveModuleOptions(raw)).not.toThrow('hunter2');
  });
});

describe('the reference', () => {
  it('has a row for every option', () => {
    const reference = readFileSync('docs/configuration.md', 'utf8');
    const options = Object.keys({ ...moduleOptionsSchema.shape, ...jobOptionsSchema.shape });
    const missing = options.filter((option) => !new RegExp(`^\\| \`${option}[.\`]`, 'm').test(reference));
    expect(missing).toEqual(['notices', ...Object.keys(IGNORED_JOB_OPTIONS)]);
  });
});
