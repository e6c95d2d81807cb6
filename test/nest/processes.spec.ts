import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { freePort, startZooKeeper } from '../support/servers.js';
import { Application } from './launch.js';
import { childrenOf, commandOf, eventually, isRunning } from './processes.js';

let zookeeper;
let regCenter;
const applications = [];

beforeAll(async () => void (zookeeper = await startZooKeeper()));
afterAll(() => zookeeper.stop());
beforeEach(() => void (regCenter = { serverLists: zookeeper.address, namespace: randomUUID() }));
afterEach(() => Promise.all(applications.splice(0).map((application) => application.kill())));

function launch(options, setup = {}, env = {}) {
  applications.push(new Application({ options: { regCenter, ...options }, ...setup }, env));
  return applications.at(-1);
}

async function boot(...args) {
  const application = launch(...args);
  await application.seen('ready');
  return application;
}

const tick = { elasticJobClass: 'TickJob', cron: '* * * * * ?' };

describe('a boot that fails runs no job and lets the process end', () => {
  async function expectFailure(application, message) {
    expect((await application.seen('boot-failed')).message).toMatch(message);
    expect(await application.exit).toBe(0);
    expect([...application.all('tick'), ...application.all('elected')]).toEqual([]);
  }

  test('a later provider throws', () =>
    expectFailure(launch({ jobs: { tick } }, { failBoot: true }), 'a later provider'));

  test.each([false, true])('the port is taken (Fastify: %s)', async (fastify) => {
    const holder = createServer().listen(0, '127.0.0.1');
    await once(holder, 'listening');
    const application = launch({ jobs: { tick } }, { fastify, port: holder.address().port });
    await expectFailure(application, 'EADDRINUSE').finally(() => holder.close());
  });

  test('ZooKeeper is unreachable', async () => {
    const serverLists = `127.0.0.1:${await freePort()}`;
    const options = { jobs: { tick }, regCenter: { ...regCenter, serverLists, connectionTimeoutMilliseconds: 500 } };
    await expectFailure(launch(options), serverLists);
  });

  test("staging points at production's namespace", async () => {
    await boot({ environment: 'production' });
    await expectFailure(launch({ jobs: { tick }, environment: 'staging' }), /(?=.*production)(?=.*staging)/s);
  });
});

describe('shutdown', () => {
  test.each([
    ['SIGTERM', true],
    ['SIGTERM', false],
    ['SIGINT', false],
  ])('%s in mid-run lets it finish with its pool open (shutdown hooks: %s)', async (signal, hooks) => {
    const application = await boot({ jobs: { held: { elasticJobClass: 'HeldJob' } } }, { hooks });
    application.call('trigger', 'held');
    await application.seen('held');
    const children = childrenOf(application.child.pid);
    application.child.kill(signal);
    await application.seen('assigned', ({ items }) => items.length === 0);
    application.child.stdin.end();

    expect(await application.seen('released')).toMatchObject({ poolOpen: true });
    expect((await application.seen('run-finished')).outcome.status).toBe('succeeded');
    expect(await application.exit).toBe(signal);
    if (hooks) await application.seen('pool-closed');
    expect(children.filter(isRunning)).toEqual([]);
  });

  test('after close() no timer or child keeps the process alive', async () => {
    const script = { elasticJobType: 'SCRIPT', props: { 'script.command.line': 'true' } };
    const application = await boot({ jobs: { tick, script } });
    application.call('trigger', 'script');
    await application.seen('run-finished', ({ outcome }) => outcome.jobName === 'script');
    const children = childrenOf(application.child.pid);
    expect(children).toHaveLength(2);
    application.call('close');
    expect(await application.exit).toBe(0);
    expect(children.filter(isRunning)).toEqual([]);
  });
});

test('replicas in different zones and with different job lists fire each job once, where it is declared', async () => {
  const older = await boot({ jobs: { tick, retired: tick } }, {}, { TZ: 'Asia/Tokyo' });
  const newer = await boot({ jobs: { tick: { ...tick }, added: tick } }, { fastify: true }, { TZ: 'America/New_York' });
  const since = Date.now();
  await Promise.all([
    older.seen('tick', ({ jobName, time }) => jobName === 'retired' && time > since + 1000),
    newer.seen('tick', ({ jobName, time }) => jobName === 'added' && time > since + 1000),
  ]);
  older.call('close');
  await older.exit;
  await newer.seen('tick', ({ jobName }) => jobName === 'tick');

  const shared = [...older.all('tick'), ...newer.all('tick')].filter(({ jobName }) => jobName === 'tick');
  expect(new Set(shared.map(({ time }) => time)).size).toBe(shared.length);
  expect(new Set(shared.map(({ timeZone }) => timeZone))).toEqual(new Set(['Asia/Tokyo']));
  expect(older.all('tick').map(({ jobName }) => jobName)).not.toContain('added');
  expect(newer.all('tick').map(({ jobName }) => jobName)).not.toContain('retired');
});

describe('isolation', () => {
  const isolated = { elasticJobClass: 'IsolatedJob', isolation: 'process' };
  const finalOutcome = async (application) =>
    (await application.seen('run-finished', ({ outcome }) => outcome.final)).outcome;

  async function run(parameter, options = {}, setup = {}) {
    const application = await boot({ jobs: { isolated: { ...isolated, ...options } } }, setup);
    application.call('trigger', 'isolated', { parameter });
    return application;
  }

  test('each attempt has its own process and providers, and its log and checkpoint reach the application', async () => {
    const application = await run('', { retry: { attempts: 2, backoffMilliseconds: 0 } }, { port: await freePort() });
    expect(await finalOutcome(application)).toMatchObject({ status: 'succeeded', attempt: 2 });

    const [first, second] = application.all('isolated');
    expect(second).toMatchObject({ poolOpen: true, checkpoint: { row: 7 }, year: new Date().getFullYear() });
    expect(new Set([first.pid, second.pid, application.child.pid]).size).toBe(3);
    expect(application.all('run-finished')[0]).toMatchObject({
      outcome: { error: { message: 'first try', stack: expect.stringContaining('IsolatedJob') } },
      log: expect.stringContaining('attempt 1'),
    });
    expect(application.all('pool-closed').map(({ pid }) => pid)).toEqual([first.pid, second.pid]);
    expect([...application.all('bootstrap'), ...application.all('joined')].map(({ pid }) => pid)).toEqual([
      application.child.pid,
      application.child.pid,
    ]);
  });

  test('an error that is not worth retrying stays so', async () => {
    const application = await run('refuse', { retry: { attempts: 3 } });
    expect(await finalOutcome(application)).toMatchObject({
      status: 'failed',
      attempt: 1,
      error: { message: 'no point' },
    });
  });

  test('progress is visible, a cancel reaches the signal, and it kills a run that holds its event loop', async () => {
    const application = await run('wait');
    await eventually(() => {
      application.call('get', 'isolated');
      return JSON.stringify(application.all('get')).includes('"done":100000');
    });
    application.call('cancel', 'isolated');
    expect(await application.seen('aborted')).toMatchObject({ kind: 'cancelled' });
    await finalOutcome(application);

    application.lines.length = 0;
    application.call('trigger', 'isolated', { parameter: 'spin' });
    const { pid, grandchild } = await application.seen('isolated');
    application.call('cancel', 'isolated');
    expect(await finalOutcome(application)).toMatchObject({ status: 'cancelled' });
    await eventually(() => ![pid, grandchild].some(isRunning));
  });

  test('an endless stream makes way for a shutdown', async () => {
    const application = await run('', { elasticJobClass: 'StreamJob', props: { 'streaming.process': true } });
    await application.seen('streaming');
    application.child.kill('SIGTERM');
    expect(await finalOutcome(application)).toMatchObject({ status: 'succeeded' });
    expect(await application.exit).toBe('SIGTERM');
  });

  test('passing the memory limit fails the run and not the application', async () => {
    const application = await run('grow', { isolation: { memoryLimitMegabytes: 128 } });
    expect((await finalOutcome(application)).error.message).toMatch(/out of memory.*128/);
    expect(isRunning(application.child.pid)).toBe(true);
  });

  test('a busy run and a script both end when the application and its keeper are killed together', async () => {
    const script = { elasticJobType: 'SCRIPT', props: { 'script.command.line': `sh -c 'sleep 600 & wait'` } };
    const application = await boot({ jobs: { isolated, script } });
    const { pid } = application.child;
    const [keeper] = childrenOf(pid);
    application.call('trigger', 'isolated', { parameter: 'spin' });
    application.call('trigger', 'script');
    await application.seen('isolated');
    const descendants = () => childrenOf(pid).flatMap((child) => [child, ...childrenOf(child)]);
    await eventually(() => descendants().filter((each) => commandOf(each).startsWith('sleep')).length === 2);

    const all = descendants();
    process.kill(keeper, 'SIGSTOP');
    process.kill(pid, 'SIGKILL');
    process.kill(keeper, 'SIGKILL');
    await eventually(() => !all.some(isRunning));
    expect(await application.exit).toBe('SIGKILL');
  });
});
