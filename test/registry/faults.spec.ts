import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { ANY_VERSION, ReplyLostError, SessionEndedError } from '../../libs/elasticjob/src/registry/registry.js';
import { startEnsemble, startZooKeeper } from '../support/servers.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { eventually, Harness, isRunning, keeperPidOf, zookeeperOptions } from './harness.js';

const harness = new Harness();
let zookeeper;
beforeAll(async () => (zookeeper = await startZooKeeper()));
afterEach(() => harness.cleanUp());
afterAll(() => zookeeper.stop());

async function behindProxy(extra = {}) {
  const proxy = await harness.own(startTcpProxy(zookeeper.port));
  const options = zookeeperOptions(zookeeper.address, { digest: extra.digest });
  const [{ session: peer }, client] = await Promise.all([
    harness.connect(options),
    harness.connect({ ...options, serverLists: proxy.address, ...extra }),
  ]);
  await client.session.create('/claim', 'old', 'ephemeral');
  return { proxy, peer, ...client };
}

describe('a broken connection', () => {
  it('keeps the session, repeats reads, reports lost writes in order, and calls every watcher', async () => {
    const { proxy, peer, session, events } = await behindProxy();
    await session.get('/claim', () => events.add('watcher'));
    proxy.drop('replies');
    const settled = [];
    const calls = [session.exists('/claim'), session.set('/claim', 'new', ANY_VERSION), session.get('/claim')];
    calls.forEach((call, index) => call.finally(() => settled.push(index)).catch(() => undefined));
    await eventually(async () => (await peer.get('/claim')).data === 'new');
    proxy.cut();
    await events.until('disconnected');
    const waiting = session.create('/later', '', 'persistent');
    proxy.heal();
    expect(await waiting).toEqual({ path: '/later' });
    expect(await calls[0]).toMatchObject({ owned: true });
    await expect(calls[1]).rejects.toBeInstanceOf(ReplyLostError);
    expect((await calls[2]).data).toBe('new');
    expect(events.seen).toEqual(['disconnected', 'watcher', 'reconnected']);
    expect(settled).toEqual([0, 1, 2]);
  });

  it.each([undefined, 'user:secret'])(
    'never applies a write twice or garbles a create, when it breaks in a burst (digest %s)',
    async (digest) => {
      const { proxy, session, events } = await behindProxy({ digest });
      const keeper = keeperPidOf(session);
      for (let round = 1; round <= 2; round++) {
        const paths = Array.from({ length: 100 }, (_, index) => `/${round}-${index}`);
        const writes = paths.map((path) => session.create(path, path, 'persistent').catch((error) => error));
        await writes[0];
        proxy.reset();
        await events.until('reconnected', round);
        const listed = await session.children('/');
        const nodes = await Promise.all(paths.map((path) => session.get(path)));
        expect(paths.filter((path) => listed.includes(path.slice(1)))).toEqual(
          paths.filter((_, index) => nodes[index]),
        );
        for (const [index, result] of (await Promise.all(writes)).entries()) {
          if (result instanceof ReplyLostError) expect([undefined, paths[index]]).toContain(nodes[index]?.data);
          else expect([result, nodes[index].data]).toEqual([{ path: paths[index] }, paths[index]]);
        }
      }
      expect(keeperPidOf(session)).toBe(keeper);
    },
  );

  it('comes back with more watches than the driver itself can restore', async () => {
    const { proxy, session, events } = await behindProxy();
    let called = 0;
    await Promise.all(Array.from({ length: 20_000 }, (_, index) => session.exists(`/absent-${index}`, () => called++)));
    proxy.reset();
    await events.until('reconnected');
    expect([called, (await session.get('/claim')).data]).toEqual([20_000, 'old']);
  });

  it('loses the lease in silence before a peer sees the session end, and then expires', async () => {
    const { proxy, peer, session, events } = await behindProxy({ sessionTimeoutMilliseconds: 2_500 });
    await peer.exists('/claim', () => events.add('claim-gone'));
    await session.exists('/claim', () => events.add('watcher'));
    proxy.drop();
    const read = session.get('/claim').catch((error) => error);
    await events.until('claim-gone');
    expect([events.seen.includes('lease-lost'), session.hasLease()]).toEqual([true, false]);
    proxy.heal();
    await events.until('expired');
    expect(await read).toBeInstanceOf(SessionEndedError);
    expect(events.seen).not.toContain('watcher');
  });

  it('does not keep a session from closing', async () => {
    const { proxy, session } = await behindProxy({ sessionTimeoutMilliseconds: 120_000 });
    proxy.drop();
    const read = session.get('/claim').catch((error) => error);
    await session.close();
    expect(await read).toBeInstanceOf(SessionEndedError);
    expect(isRunning(keeperPidOf(session))).toBe(false);
  });

  it('leaves a silent server for another before the driver would', async () => {
    const proxies = await Promise.all([0, 1].map(() => harness.own(startTcpProxy(zookeeper.port))));
    proxies[1].cut();
    const options = zookeeperOptions(proxies.map(({ address }) => address).join(), {
      sessionTimeoutMilliseconds: 7_500,
    });
    const { events } = await harness.connect(options);
    proxies[1].heal();
    proxies[0].drop();
    await events.until('reconnected');
    expect(harness.logged.join()).toContain(`${proxies[0].address} has stopped answering`);
  });
});

describe('the server', () => {
  it('is down for longer than the session, and the session goes on', async () => {
    const { session, events } = await harness.connect(
      zookeeperOptions(zookeeper.address, { sessionTimeoutMilliseconds: 3_000 }),
    );
    await session.create('/claim', '', 'ephemeral');
    const expiredBy = session.serverTime() + 3_000;
    await zookeeper.kill();
    await events.until('lease-lost');
    await eventually(() => session.serverTime() > expiredBy);
    await zookeeper.restart();
    await events.until('lease-regained');
    expect(events.seen).toEqual(['disconnected', 'lease-lost', 'reconnected', 'lease-regained']);
    expect([session.hasLease(), (await session.exists('/claim')).owned]).toEqual([true, true]);
  });

  it.each(['wiped', 'backup'])('returns with other data (%s), which ends the session', async (data) => {
    const options = zookeeperOptions(zookeeper.address);
    const { session, events } = await harness.connect(options);
    await session.create('/node', 'backed up', 'persistent');
    await zookeeper.backUp();
    await session.set('/node', 'forgotten', ANY_VERSION);
    await session.set('/node', 'forgotten too', ANY_VERSION);
    await zookeeper.restart({ data });
    await events.until('expired');
    expect(events.seen).toEqual(['disconnected', 'lease-lost', 'expired']);
    const { session: next } = await harness.connect(options);
    expect((await next.get('/node'))?.data).toBe(data === 'backup' ? 'backed up' : undefined);
  });

  it('has its namespace deleted, and the probe is rebuilt', async () => {
    const { session, events } = await harness.connect(
      zookeeperOptions(zookeeper.address, { sessionTimeoutMilliseconds: 6_000 }),
    );
    const [probe] = await session.children('/_cluster/probes');
    const paths = [`/_cluster/probes/${probe}`, '/_cluster/probes', '/_cluster', '/'];
    expect((await Promise.all(paths.map((path) => session.remove(path, ANY_VERSION))))[0]).toBe('removed');
    await eventually(() => session.exists(paths[0]));
    expect([session.hasLease(), events.seen]).toEqual([true, []]);
  });

  it('is the leader of an ensemble and dies, and the session goes on', async () => {
    const ensemble = await harness.own(startEnsemble());
    const { session, events } = await harness.connect(zookeeperOptions(ensemble.address));
    await session.create('/claim', 'kept', 'ephemeral');
    await (await ensemble.leader()).kill();
    await events.until('reconnected');
    expect(await session.get('/claim')).toMatchObject({ data: 'kept', stat: { owned: true } });
  });
});
