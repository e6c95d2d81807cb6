import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { FakeInstance } from '../../../../test/support/observed.js';
import { VirtualClock } from '../../../testing/src/virtual-clock.js';
import { alertOptionsSchema } from '../config/alert-options.js';
import { EmbeddedRegistry } from '../registry/embedded/embedded-registry.js';
import { EmbeddedStore } from '../registry/embedded/embedded-store.js';
import { ReplyLostError } from '../registry/registry.js';
import { startAlerts } from './start-alerts.js';

const [SECOND, MINUTE, HOUR] = [1_000, 60_000, 3_600_000];
const FAILED = { status: 'failed', error: { message: 'No stock', stack: 'Error: No stock\n    at sync' } } as const;

let clock, store, alerts;
const notices = () => alerts.map(({ state, kind }) => `${state} ${kind}`);
const nodes = () => store.children('/shop/_cluster/alerts') ?? [];

beforeEach(() => {
  clock = new VirtualClock(Date.UTC(2030, 0, 1));
  store = new EmbeddedStore(clock);
  alerts = [];
});

async function connect(instance) {
  instance.session = await new EmbeddedRegistry(store, 'shop').connect(() => undefined);
  instance.status.registry = 'connected';
  instance.events.emit({ type: 'registry', state: 'connected' });
}

async function join(options = {}) {
  const instance = new FakeInstance(clock);
  const handlers = [{ handleAlert: (alert) => alerts.push(alert) }];
  const running = await startAlerts(alertOptionsSchema.parse({ handlers, ...options }), instance);
  await connect(instance);
  await clock.advance(0);
  return Object.assign(instance, running);
}

const cluster = (size) => Promise.all(Array.from({ length: size }, () => join()));

async function every(period, length, act) {
  for (let tick = 0; tick * period < length; tick++) {
    act(tick);
    await clock.advance(period);
  }
}

function countCalls(instances) {
  const methods = ['get', 'exists', 'children', 'create', 'set', 'remove'];
  const spies = instances.flatMap(({ session }) => methods.map((method) => jest.spyOn(session, method)));
  return () => spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
}

describe('failed runs', () => {
  test('a job that fails every second for an hour on three instances gives a handful of alerts and one on recovery', async () => {
    const instances = await cluster(3);
    const calls = countCalls(instances);
    const fire = (fields) => instances.forEach((instance, shardingItem) => instance.run({ ...fields, shardingItem }));
    await every(SECOND, HOUR, () => fire(FAILED));
    await every(SECOND, 2 * MINUTE, () => fire({}));
    expect(notices()).toEqual(['firing failed', 'reminder failed', 'resolved failed']);
    expect(new Set(alerts.map(({ incidentId }) => incidentId)).size).toBe(1);
    expect(alerts[1]).toMatchObject({
      jobName: 'sync',
      shardingItems: [0, 1, 2],
      detail: expect.stringContaining('at sync'),
    });
    expect(calls()).toBeLessThan(100);
    await clock.advance(2 * HOUR);
    expect(nodes()).toEqual([]);
  });

  test('healthy runs cause no registry traffic, even beside a shard that stays failed', async () => {
    const [instance] = await cluster(1);
    instance.run({ ...FAILED, shardingItem: 1 });
    await clock.advance(MINUTE);
    const calls = countCalls([instance]);
    await every(SECOND, 10 * MINUTE, () => ['sync', 'other'].forEach((jobName) => instance.run({ jobName })));
    expect([calls(), notices()]).toEqual([0, ['firing failed']]);
  });

  test('reminders back off and end, and an instance that joined later announces the recovery', async () => {
    const first = await join();
    first.run({ status: 'lost' });
    await first.close();
    const second = await join();
    await clock.advance(48 * HOUR);
    expect(alerts.map(({ time, since }) => (time - since) / MINUTE)).toEqual([0, 15, 75, 315]);
    second.run({ status: 'timed-out' });
    await clock.advance(24 * HOUR);
    second.run();
    await clock.advance(2 * MINUTE);
    expect(notices().slice(3)).toEqual(['reminder lost', 'reminder timed-out', 'resolved timed-out']);
  });

  test.each([2, 90, 600])('a job that fails once every %i seconds for three hours does not flood', async (period) => {
    const instances = await cluster(2);
    await every(period * 500, 3 * HOUR, (tick) => instances[(tick >> 1) % 2].run(tick % 2 ? {} : FAILED));
    await clock.advance(2 * HOUR);
    expect(alerts.length).toBeLessThanOrEqual(8);
    expect(alerts.at(-1).state).toBe('resolved');
  });

  test('a failed shard that no longer exists does not keep the incident open', async () => {
    const instance = await join();
    instance.run({ ...FAILED, shardingItem: 3 });
    await clock.advance(MINUTE);
    instance.run({ shardingTotalCount: 2 });
    await clock.advance(2 * MINUTE);
    expect(notices()).toEqual(['firing failed', 'resolved failed']);
  });

  test('a write whose reply is lost still gives exactly one alert', async () => {
    const instances = await cluster(2);
    store.ensure('/shop/_cluster/alerts');
    for (const { session } of instances) {
      const create = session.create.bind(session);
      jest.spyOn(session, 'create').mockImplementationOnce(async (...args) => {
        await create(...args);
        throw new ReplyLostError();
      });
    }
    for (const instance of instances) instance.run(FAILED);
    await clock.advance(MINUTE);
    expect(notices()).toEqual(['firing failed']);
  });

  test('with the registry away it still alerts, and the cluster takes the incident over afterwards', async () => {
    const [cutOff, other] = await cluster(2);
    cutOff.session = undefined;
    await every(SECOND, 5 * MINUTE, () => cutOff.run(FAILED));
    expect(notices()).toEqual(['firing failed']);
    await connect(cutOff);
    await clock.advance(MINUTE);
    other.run(FAILED);
    await clock.advance(MINUTE);
    other.run();
    await clock.advance(2 * MINUTE);
    expect(notices()).toEqual(['firing failed', 'resolved failed']);
  });

  test('a garbled node does not silence its incident', async () => {
    const instance = await join();
    instance.run(FAILED);
    await clock.advance(MINUTE);
    store.set(`/shop/_cluster/alerts/${nodes()[0]}`, '{', -1);
    await every(MINUTE, 3 * MINUTE, () => instance.run(FAILED));
    expect(notices()).toEqual(['firing failed', 'firing failed']);
  });
});

describe('the log and jobErrorHandlerType', () => {
  test('with no channel a bad run gets one line, and nothing else happens', async () => {
    const instance = await join({ handlers: [], watchdog: true });
    const calls = countCalls([instance]);
    await instance.setErrorHandler('thrower', 'throw', {});
    for (const status of ['succeeded', 'skipped', 'cancelled']) instance.run({ status });
    instance.run({ ...FAILED, final: false });
    instance.run({ ...FAILED, jobName: 'thrower', error: { message: 'two\nlines' } });
    instance.run({ status: 'missed', attempt: 0 });
    expect(clock.pendingTimers).toBe(0);
    await clock.advance(HOUR);
    expect(instance.lines).toEqual([
      expect.stringMatching(/^warn Job "sync" shard 0 .* failed and will run again: No stock$/),
      expect.stringMatching(/^error Job "thrower" .* failed: two lines$/),
      expect.stringMatching(/^warn .* was missed$/),
    ]);
    expect([calls(), instance.listings]).toEqual([0, 0]);
  });

  test('an attempt that will be retried does not alert, and IGNORE neither logs nor alerts', async () => {
    const instance = await join();
    await instance.setErrorHandler(undefined, 'IGNORE', {});
    await instance.setErrorHandler('sync', 'LOG', {});
    instance.run({ ...FAILED, final: false });
    instance.run({ ...FAILED, jobName: 'tenant-1' });
    await clock.advance(HOUR);
    expect([alerts, instance.lines.length]).toEqual([[], 1]);
  });

  test("a job's own handler gets the error, and the failure is logged if the handler throws", async () => {
    const instance = await join();
    const handleException = jest.fn().mockReturnValueOnce(undefined).mockRejectedValue(new Error('Broken'));
    await instance.setErrorHandler('sync', { handleException }, {});
    instance.run(FAILED);
    instance.run(FAILED);
    await clock.advance(0);
    expect(handleException.mock.calls[0]).toEqual(['sync', expect.objectContaining(FAILED.error)]);
    expect(instance.lines).toEqual([expect.stringMatching(/No stock.*failed too: Broken/)]);
  });

  test.each([
    ['SMS', {}, /cannot be "SMS": expected LOG/],
    ['EMAIL', { 'email.host': 'mail', 'email.from': 'a@example.com' }, /props\.email\.to is missing/],
    ['DINGTALK', { 'dingtalk.webhook': 'ftp://hunter2' }, /props\.dingtalk\.webhook is not valid/],
    ['WECHAT', { 'wechat.webhook': 'https://user:hunter2@example.com' }, /props\.wechat\.webhook is not valid/],
  ])('a bad %s handler is refused', async (type, props, cause) => {
    const error = await (await join()).setErrorHandler('sync', type, props).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'INVALID_CONFIGURATION', message: expect.stringMatching(cause) });
    expect(error.message).toMatch(/^Job "sync"(?!.*hunter2)/);
  });
});

describe('other incidents', () => {
  test('missed and overdue runs end with the next run, and other problems lapse in silence', async () => {
    const instance = await join();
    instance.run({ status: 'missed', attempt: 0 });
    instance.events.emit({ type: 'problem', kind: 'overdue', jobName: 'sync', shardingItem: 0, message: 'Slow' });
    await every(SECOND, 5 * MINUTE, () =>
      instance.events.emit({ type: 'problem', kind: 'repaired', message: 'Rebuilt' }),
    );
    instance.run();
    await clock.advance(3 * HOUR);
    expect(notices().sort()).toEqual([
      'firing missed',
      'firing overdue',
      'firing repaired',
      'resolved missed',
      'resolved overdue',
    ]);
    expect(nodes()).toEqual([]);
  });

  test('a job with no instance alerts once among several watchdogs, at once if it is overdue', async () => {
    const [oldest, younger] = await cluster(2);
    const standalone = await join({ watchdog: true });
    oldest.status.oldest = true;
    const show = (...jobs) => [oldest, younger, standalone].forEach((instance) => (instance.jobs = jobs));
    const paused = { name: 'paused', instanceCount: 0, paused: true };
    show({ name: 'a', instanceCount: 0 }, { name: 'b', instanceCount: 0, overdueSince: clock.now() }, paused);
    await clock.advance(MINUTE);
    expect(alerts.map(({ jobName }) => jobName)).toEqual(['b']);
    await clock.advance(5 * MINUTE);
    show({ name: 'a', instanceCount: 1, overdueSince: clock.now() });
    await clock.advance(3 * MINUTE);
    show();
    await clock.advance(HOUR);
    expect(alerts.map(({ state, kind, jobName }) => `${state} ${kind} ${jobName}`)).toEqual([
      ...['firing no-instances b', 'firing no-instances a', 'firing not-firing a', 'resolved no-instances a'],
    ]);
    expect(younger.listings).toBe(0);
  });

  test('a long outage of the registry is announced by the oldest instance alone, and so is its end', async () => {
    const instances = await cluster(3);
    instances[0].status.oldest = true;
    await clock.advance(MINUTE);
    for (const instance of instances)
      Object.assign(instance, { session: undefined, status: { registry: 'disconnected', oldest: false } });
    await clock.advance(10 * MINUTE);
    for (const instance of instances) await connect(instance);
    instances[1].status.oldest = true;
    await clock.advance(5 * MINUTE);
    expect(notices()).toEqual(['firing registry-unreachable', 'resolved registry-unreachable']);
  });

  test('one instance left alerts, but a deploy of one replica or of two does not', async () => {
    const instance = await join();
    let previous = 2;
    const become = async (count, minutes) => {
      instance.events.emit({ type: 'members-changed', jobName: 'sync', count, previous });
      previous = count;
      await clock.advance(minutes * MINUTE);
    };
    for (const [count, minutes] of [
      [1, 60],
      [2, 1],
      [1, 60],
      [2, 60],
      [1, 2],
      [2, 1],
      [1, 2],
      [2, 60],
    ])
      await become(count, minutes);
    expect(alerts).toEqual([]);
    await become(1, 600);
    await become(2, 2);
    expect(notices()).toEqual(['firing single-instance', 'resolved single-instance']);
  });
});

describe('delivery', () => {
  test('a handler that throws is called again, and one that hangs holds up neither the others nor shutdown', async () => {
    const flaky = jest.fn().mockRejectedValueOnce(new Error('Busy'));
    const instance = await join({
      handlers: [{ handleAlert: () => new Promise(() => undefined) }, { handleAlert: flaky }],
    });
    instance.run(FAILED);
    await clock.advance(10 * SECOND);
    expect(flaky).toHaveBeenCalledTimes(2);
    const closed = instance.close();
    await clock.advance(4 * SECOND);
    await closed;
    await clock.advance(0);
    expect(clock.pendingTimers).toBe(0);
    expect(instance.lines.at(-1)).toMatch(/^error Could not alert by .*shutting down.*a run failed$/);
  });
});
