import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { freePort, startZooKeeper } from '../support/servers.js';
import { eventually, Harness, isRunning, keeperPidOf, untilAbsent, zookeeperOptions } from './harness.js';

const harness = new Harness();
let zookeeper;
beforeAll(async () => (zookeeper = await startZooKeeper()));
afterEach(() => harness.cleanUp());
afterAll(() => zookeeper.stop());

/** The default session outlasts the test's time limit, so nothing here can pass by waiting for it to expire. */
async function startApplication(sessionTimeoutMilliseconds = 120_000, env = {}) {
  const options = zookeeperOptions(zookeeper.address);
  const application = harness.spawn('application', { ...options, sessionTimeoutMilliseconds }, env);
  const [{ session: peer }] = await Promise.all([harness.connect(options), application.events.until('ready')]);
  return { ...application, peer };
}

async function replaceKeeper({ ask, events }) {
  process.kill(await ask('keeperPid'), 'SIGKILL');
  await events.until('reconnected');
}

describe('the keeper', () => {
  it.each(['first', 'second'])(
    'ends guarded scripts, then the session, when the application is killed (%s keeper)',
    async (which) => {
      const application = await startApplication();
      const { ask, child, peer } = application;
      const [guarded, released] = [await ask('guardedScript'), await ask('releasedScript')];
      harness.defer(() => process.kill(released, 'SIGKILL'));
      if (which === 'second') await replaceKeeper(application);
      const keeper = await ask('keeperPid');
      child.kill('SIGKILL');
      await untilAbsent(peer, '/claim');
      await eventually(() => !isRunning(keeper) && !isRunning(guarded));
      expect(isRunning(released)).toBe(true);
      expect(await peer.children('/_cluster/probes')).toHaveLength(1);
    },
  );

  it('is replaced within the same session when it dies', async () => {
    const application = await startApplication();
    const { creationOrder } = await application.peer.exists('/claim');
    await replaceKeeper(application);
    expect(await application.ask('write')).toBe(true);
    expect(await application.peer.get('/claim')).toMatchObject({ data: 'written', stat: { creationOrder } });
    expect(application.events.seen.slice(2, 5)).toEqual(['disconnected', 'member-changed', 'reconnected']);
  });

  it('withdraws membership but keeps claims and the lease while the loop is blocked, also after a replacement', async () => {
    const check = async (which) => {
      const application = await startApplication(3_000);
      const { ask, child, events, peer } = application;
      if (which === 'second') await replaceKeeper(application);
      const unblocked = ask('block');
      await untilAbsent(peer, '/member');
      child.stdin.write('x');
      await unblocked;
      expect(await ask('write')).toBe(true);
      expect(await ask('rejoin')).toEqual({ path: '/member' });
      expect(events.seen).toContain('withdrawn');
      expect(events.seen).not.toContain('lease-lost');
      if (which === 'first')
        expect(events.seen.indexOf('withdrawn')).toBeLessThan(events.seen.indexOf('member-changed'));
    };
    await Promise.all(['first', 'second'].map(check));
  });

  it('stays when a signal reaches the process group, and lets the application exit by itself', async () => {
    const { ask, child, events, peer } = await startApplication();
    for (const signal of ['SIGINT', 'SIGTERM']) {
      process.kill(-child.pid, signal);
      await events.until(signal);
    }
    expect(await ask('write')).toBe(true);
    const keeper = await ask('keeperPid');
    await ask('close');
    expect(isRunning(keeper)).toBe(false);
    expect(await peer.exists('/claim')).toBeUndefined();
    await events.until('exit');
    expect([child.exitCode, events.seen.includes('disconnected')]).toEqual([0, false]);
  });

  it('when frozen, costs the lease before the session expires, and is replaced', async () => {
    const options = zookeeperOptions(zookeeper.address);
    const { session: peer } = await harness.connect(options);
    const { session, events } = await harness.connect({ ...options, sessionTimeoutMilliseconds: 2_000 });
    await session.create('/claim', '', 'ephemeral');
    await peer.exists('/claim', () => events.add('claim-gone'));
    const keeper = keeperPidOf(session);
    process.kill(keeper, 'SIGSTOP');
    await Promise.all([events.until('claim-gone'), events.until('expired')]);
    expect(events.seen[0]).toBe('lease-lost');
    expect(isRunning(keeper)).toBe(false);
  });

  it('reports the expiry when the whole process group wakes from a freeze', async () => {
    const { child, events, peer } = await startApplication(1_500);
    process.kill(-child.pid, 'SIGSTOP');
    try {
      await untilAbsent(peer, '/claim');
    } finally {
      process.kill(-child.pid, 'SIGCONT');
    }
    await events.until('expired');
    expect(events.seen.slice(-3)).toContain('lease-lost');
  });

  it('alone loads the driver, and inherits no preloaded module', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'preload-'));
    harness.defer(() => rmSync(folder, { recursive: true }));
    const preload = join(folder, 'preload.cjs');
    writeFileSync(preload, `require('fs').appendFileSync(__dirname + '/pids', process.pid + ' ')`);
    const { ask, child } = await startApplication(120_000, { NODE_OPTIONS: `--require ${preload}` });
    expect(readFileSync(join(folder, 'pids'), 'utf8')).toBe(`${child.pid} `);
    expect(await ask('loadedDriver')).toBe(false);
  });

  it('refuses to guard an id that kill(2) reads as many processes', async () => {
    const { session } = await harness.connect(zookeeperOptions(zookeeper.address));
    for (const id of [0, 1, -5, NaN]) expect(() => session.guardProcessGroup(id)).toThrow('process group');
  });
});

describe('the driver, without a keeper', () => {
  async function experiment(name, extra = {}) {
    const options = zookeeperOptions(zookeeper.address);
    const { session: peer } = await harness.connect(options);
    const argument = { experiment: name, address: zookeeper.address, path: `/${options.namespace}/node`, ...extra };
    return { peer, ...harness.spawn('bare-driver', argument) };
  }

  it('creates nodes that anyone can read though authenticated, and leaves its session open on exit', async () => {
    const { peer, events } = await experiment('create');
    await events.until('exit');
    expect((await peer.get('/node')).data).toBe('data');
  });

  it('ends the session when a connected handle is closed', async () => {
    const { peer, events } = await experiment('close');
    await events.until('result');
    expect(await peer.exists('/')).toMatchObject({ childCount: 1 });
  });

  it('loses its session to a blocked loop, and still says that it is connected', async () => {
    const { peer, events, values, child } = await experiment('block', { timeout: 1_500 });
    await events.until('blocking');
    await untilAbsent(peer, '/node');
    child.stdin.write('x');
    await events.until('result');
    expect(values.result).toBe(true);
  });

  it('has no event for a refused connection', async () => {
    const { events, values } = await experiment('refused', { address: `127.0.0.1:${await freePort()}` });
    await events.until('result');
    expect(values.result).toEqual([]);
  });
});
