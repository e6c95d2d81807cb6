import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { EmbeddedRegistry } from '../../libs/elasticjob/src/registry/embedded/embedded-registry.js';
import { EmbeddedStore } from '../../libs/elasticjob/src/registry/embedded/embedded-store.js';
import { ANY_VERSION, SessionEndedError } from '../../libs/elasticjob/src/registry/registry.js';
import { systemClock } from '../../libs/elasticjob/src/support/clock.js';
import { startZooKeeper } from '../support/servers.js';
import { Harness, untilAbsent, zookeeperOptions } from './harness.js';

const shared = new Harness();
const harness = new Harness();
let zookeeper;
beforeAll(async () => (zookeeper = await shared.own(startZooKeeper())));
afterEach(() => harness.cleanUp());
afterAll(() => shared.cleanUp());

const range = (length) => Array.from({ length }, (_, index) => index);

describe.each([
  ['the embedded registry', () => new EmbeddedRegistry(new EmbeddedStore(systemClock), 'jobs')],
  ['ZooKeeper', () => shared.registry(zookeeperOptions(zookeeper.address))],
  ['ZooKeeper with a digest', () => shared.registry(zookeeperOptions(zookeeper.address, { digest: 'user:secret' }))],
])('%s', (_name, makeRegistry) => {
  let registry, a, b, dir;
  let tests = 0;
  /** A write brings a session up to date with everything before it. */
  const catchUp = (session) => session.set('/', '', ANY_VERSION);

  beforeAll(async () => {
    registry = makeRegistry();
    [{ session: a }, { session: b }] = await Promise.all([shared.open(registry), shared.open(registry)]);
  });
  beforeEach(() => a.create((dir = `/test-${++tests}`), '', 'persistent'));

  it('connects with a lease, a namespace and the server time', async () => {
    const before = Date.now();
    const { session, events } = await harness.open(registry);
    expect(session.hasLease()).toBe(true);
    expect(session.serverTime()).toBeGreaterThanOrEqual(before - 2);
    expect(session.serverTime()).toBeLessThanOrEqual(Date.now() + 2);
    expect(await session.children('/')).toContain('_cluster');
    const stat = await session.set(dir, 'x', ANY_VERSION);
    expect(session.serverTime()).toBeGreaterThanOrEqual(stat.modifiedAt);
    expect(events.seen).toEqual([]);
  });

  it('gives absence and conflict as values', async () => {
    const path = `${dir}/node`;
    expect(await Promise.all([a.get(path), a.exists(path), a.children(path)])).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(await a.set(path, '', ANY_VERSION)).toBe('absent');
    expect(await a.remove(path, ANY_VERSION)).toBe('absent');
    expect(await a.create(`${path}/child`, '', 'persistent')).toBe('no-parent');
    expect(await a.create(path, 'first', 'persistent')).toEqual({ path });
    expect(await b.create(path, 'second', 'persistent')).toBe('exists');
    const { data, stat } = await b.get(path);
    expect(data).toBe('first');
    expect(await b.set(path, 'next', stat.version)).toMatchObject({
      version: stat.version + 1,
      createdAt: stat.createdAt,
    });
    expect(await a.set(path, 'stale', stat.version)).toBe('conflict');
    expect(await a.remove(path, stat.version)).toBe('conflict');
    expect(await a.remove(dir, ANY_VERSION)).toBe('not-empty');
    expect(await a.exists(dir)).toMatchObject({ childCount: 1, owned: false });
    expect(await a.remove(path, stat.version + 1)).toBe('removed');
  });

  it.each(['', 'null', '# being created', '库存 🚚\u0000\n"', 'x'.repeat(990_000)])(
    'stores text unchanged (%#)',
    async (data) => {
      await a.create(`${dir}/任务 a@-@1`, data, 'persistent');
      expect((await b.get(`${dir}/任务 a@-@1`)).data).toBe(data);
      expect(await b.children(dir)).toEqual(['任务 a@-@1']);
    },
  );

  it('numbers sequential nodes in order, with ten digits', async () => {
    const made = await Promise.all(
      ['n-', 'n-', ''].map((name) => a.create(`${dir}/${name}`, '', 'ephemeral-sequential')),
    );
    expect(made.map(({ path }) => path)).toEqual(
      ['n-0000000000', 'n-0000000001', '0000000002'].map((name) => `${dir}/${name}`),
    );
    const [first, second] = await Promise.all(made.map(({ path }) => b.exists(path)));
    expect(second.creationOrder).toBeGreaterThan(first.creationOrder);
  });

  it('ties ephemeral nodes to their session, and answers the calls made before it closes', async () => {
    const { session, events } = await harness.open(registry);
    await session.create(`${dir}/e`, '', 'ephemeral');
    await session.create(`${dir}/m`, '', 'membership');
    expect([(await session.exists(`${dir}/e`)).owned, (await b.exists(`${dir}/e`)).owned]).toEqual([true, false]);
    await expect(session.create(`${dir}/e/child`, '', 'persistent')).rejects.toMatchObject({
      code: 'INVALID_ARGUMENT',
    });
    const watcher = jest.fn();
    await session.children(dir, watcher);
    const writes = Promise.all(range(600).map((index) => session.set(dir, `${index}`, ANY_VERSION)));
    await session.close();
    await writes;
    expect(await b.children(dir)).toEqual([]);
    expect((await b.get(dir)).data).toBe('599');
    await expect(session.get(dir)).rejects.toBeInstanceOf(SessionEndedError);
    expect([session.hasLease(), events.seen, watcher.mock.calls]).toEqual([false, [], []]);
  });

  const changes = {
    creation: (path) => b.create(path, '', 'persistent'),
    change: (path) => b.set(path, 'new', ANY_VERSION),
    removal: (path) => b.remove(path, ANY_VERSION),
    'new child': (path) => b.create(`${path}/child`, '', 'persistent'),
  };
  it.each([
    ...['get', 'exists'].flatMap((read) =>
      Object.keys(changes).map((change) => [read, change, +(change !== 'new child')]),
    ),
    ...Object.keys(changes).map((change) => ['children', change, +(change !== 'change')]),
  ])('after %s, a %s calls the watcher %i time(s)', async (read, change, times) => {
    const path = `${dir}/node`;
    if (change !== 'creation') await a.create(path, '', 'persistent');
    const watcher = jest.fn();
    await Promise.all([a[read](path, watcher), a[read](path, watcher)]);
    await catchUp(a);
    expect(watcher).not.toHaveBeenCalled();
    await changes[change](path);
    await catchUp(a);
    expect(watcher).toHaveBeenCalledTimes(times);
    if (times === 0) return;
    await b.remove(path, ANY_VERSION);
    await b.create(path, '', 'persistent');
    await catchUp(a);
    expect(watcher).toHaveBeenCalledTimes(1);
  });

  it.each([
    ['get', 'change'],
    ['children', 'new child'],
  ])('watches a node that %s presumes, and misses nothing if it is absent', async (read, change) => {
    const [present, absent] = [`${dir}/present`, `${dir}/absent`];
    const [ofPresent, ofAbsent] = [jest.fn(), jest.fn()];
    await a.create(present, '', 'persistent');
    expect(await a[read](present, ofPresent, true)).toBeDefined();
    expect(await a[read](absent, ofAbsent, true)).toBeUndefined();
    await catchUp(a);
    expect(ofPresent).not.toHaveBeenCalled();
    await Promise.all([changes[change](present), changes.creation(absent)]);
    await catchUp(a);
    expect([ofPresent.mock.calls.length, ofAbsent.mock.calls.length]).toEqual([1, 1]);
  });

  it('calls a watcher before any answer that reflects the change, while another session races', async () => {
    const paths = range(300).map((index) => `${dir}/${index}`);
    const called = new Set();
    const unannounced = [];
    const writes = Promise.all(paths.map((path) => b.create(path, 'data', 'persistent')));
    await Promise.all(
      paths.map(async (path) => {
        const watched = a.get(path, () => called.add(path));
        let node = await a.get(path);
        if (await watched) return;
        if (!node) node = await writes.then(() => a.get(path));
        if (node.data !== 'data' || !called.has(path)) unannounced.push(path);
      }),
    );
    await writes;
    expect(unannounced).toEqual([]);
  });

  it('lets exactly one of two racing creates win, with its own data', async () => {
    const race = (index) =>
      Promise.all(
        [a, b].map((session, who) =>
          session.create(`${dir}/${index}`, `${who}`, index % 2 ? 'persistent' : 'ephemeral'),
        ),
      );
    for (const [index, results] of (await Promise.all(range(100).map(race))).entries()) {
      expect(results.filter((result) => result === 'exists')).toHaveLength(1);
      expect((await a.get(`${dir}/${index}`)).data).toBe(`${1 - results.indexOf('exists')}`);
    }
  });

  it('gives pipelined calls the results of calls made one by one, and settles them in order', async () => {
    const step = fc.tuple(
      fc.constantFrom('create', 'create', 'set', 'remove', 'get', 'exists', 'children'),
      fc.constantFrom('/x', '/x/y', '/x/z', '/x/y/w', '/bad//path'),
      fc.boolean(),
    );
    const run = (session, root, [operation, path, watch], index) => {
      const rest = { create: [`${index}`, 'persistent'], set: [`${index}`, ANY_VERSION], remove: [ANY_VERSION] }[
        operation
      ];
      return session[operation](root + path, ...(rest ?? [watch ? () => undefined : undefined]));
    };
    const essence = (value) =>
      Array.isArray(value) ? value.sort() : (value?.data ?? value?.childCount ?? value?.path ?? value);
    let runs = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 90 }), async (steps) => {
        const root = `${dir}/${runs++}`;
        const model = await new EmbeddedRegistry(new EmbeddedStore(systemClock), 'model').connect(() => undefined);
        for (const session of [model, a]) for (const path of [dir, root]) await session.create(path, '', 'persistent');
        const expected = [];
        for (const [index, one] of steps.entries())
          expected.push(await run(model, root, one, index).then(essence, (error) => error.code));
        const settled = [];
        await Promise.all(
          steps.map((one, index) =>
            run(a, root, one, index).then(
              (value) => settled.push(essence(value)),
              (error) => settled.push(error.code),
            ),
          ),
        );
        expect(settled).toEqual(expected);
      }),
      { seed: 7, numRuns: 20 },
    );
  });

  it('refuses bad paths and oversized writes, and goes on', async () => {
    for (const path of ['', 'relative', '/a/', '/a//b', '/a/..', '/.', '/a\u0000', '/🚚']) {
      await expect(a.get(path)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    }
    await expect(a.set(dir, '库'.repeat(340_000), ANY_VERSION)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    await expect(a.create(`${dir}/big`, 'x'.repeat(2e6), 'persistent')).rejects.toThrow('the limit is 1000000');
    await a.remove(dir, ANY_VERSION);
    await untilAbsent(b, dir);
  });
});
