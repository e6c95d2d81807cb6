import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect, promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { ANY_VERSION } from '../../libs/elasticjob/src/registry/registry.js';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';
import { freePort, startZooKeeper } from '../support/servers.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { Harness, zookeeperOptions } from './harness.js';

const harness = new Harness();
let zookeeper;
beforeAll(async () => (zookeeper = await startZooKeeper()));
afterEach(() => harness.cleanUp());
afterAll(() => zookeeper.stop());

describe('connecting', () => {
  it('reaches one namespace by a host name, a chroot or a nested name', async () => {
    const first = await harness.connect(
      zookeeperOptions(` localhost:${zookeeper.port}/apps/billing `, { namespace: '/jobs' }),
    );
    const second = await harness.connect(zookeeperOptions(zookeeper.address, { namespace: 'apps/billing/jobs/' }));
    expect(await first.session.create('/node', 'shared', 'persistent')).toEqual({ path: '/node' });
    expect((await second.session.get('/node')).data).toBe('shared');
  });

  it('passes over a server that refuses and one that is silent', async () => {
    const silent = await harness.own(startTcpProxy(zookeeper.port));
    silent.drop();
    const options = zookeeperOptions(`127.0.0.1:${await freePort()}, ${silent.address}, ${zookeeper.address}`);
    const clients = await Promise.all([1, 2, 3].map(() => harness.connect(options)));
    expect(await clients[0].session.children('/_cluster/probes')).toHaveLength(3);
  });

  it('reports the session timeout that the server granted', async () => {
    const { session } = await harness.connect(
      zookeeperOptions(zookeeper.address, { sessionTimeoutMilliseconds: 999_000 }),
    );
    expect(session.timeoutMilliseconds).toBe(120_000);
  });

  it('names the address that cannot be reached', async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const error = await harness
      .connect(zookeeperOptions(address, { connectionTimeoutMilliseconds: 500 }))
      .catch((thrown) => thrown);
    expect(error).toMatchObject({
      code: 'REGISTRY_UNAVAILABLE',
      message: expect.stringContaining(`${address}: no session within 500 ms`),
    });
  });

  it('names the fix when the native driver was not built', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'unbuilt-'));
    harness.defer(() => rmSync(folder, { recursive: true }));
    cpSync(packageFile('../package.json'), join(folder, 'package.json'));
    for (const part of ['registry', 'support']) {
      cpSync(packageFile(`esm/libs/elasticjob/src/${part}`), join(folder, `dist/esm/libs/elasticjob/src/${part}`), {
        recursive: true,
      });
    }
    mkdirSync(join(folder, 'node_modules/zookeeper'), { recursive: true });
    writeFileSync(join(folder, 'node_modules/zookeeper/package.json'), '{}');
    symlinkSync(packageFile('../node_modules/node-gyp-build'), join(folder, 'node_modules/node-gyp-build'));
    const script = `
      const { ZookeeperRegistry } = await import('./dist/esm/libs/elasticjob/src/registry/zookeeper/zookeeper-registry.js');
      await new ZookeeperRegistry(${JSON.stringify(zookeeperOptions(zookeeper.address))}, console)
        .connect(() => {}).catch((error) => console.log(error.code, error.message));`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
      cwd: folder,
    });
    expect(stdout).toMatch(/^MISSING_PACKAGE .*npm rebuild zookeeper/);
  });

  it('logs a watcher that throws, and goes on', async () => {
    const { session } = await harness.connect(zookeeperOptions(zookeeper.address));
    await session.get('/', () => {
      throw new Error('careless');
    });
    const [, node] = await Promise.all([session.set('/', 'new', ANY_VERSION), session.get('/')]);
    expect([node.data, harness.logged]).toEqual(['new', ['A registry listener failed: careless']]);
  });
});

describe('a digest', () => {
  const DRAFT = '# being created';

  /** The outsider has no digest and made the namespace, so it can leave behind what a crashed creator would. */
  async function insiderAndOutsider() {
    const options = zookeeperOptions(zookeeper.address);
    const { session: outsider } = await harness.connect(options);
    const { session } = await harness.connect({ ...options, digest: 'user:secret' });
    return { session, outsider };
  }

  it.each(['user:wrong-secret', undefined])('is required to join (%s), and never shown', async (digest) => {
    const options = zookeeperOptions(zookeeper.address, { digest: 'user:secret' });
    const registry = harness.registry(options);
    const { session } = await harness.open(registry);
    const error = await harness.connect({ ...options, digest }).catch((thrown) => thrown);
    expect(error.code).toBe('REGISTRY_UNAVAILABLE');
    expect(error.message).toMatch(new RegExp(`${zookeeper.address}.*Check regCenter.digest`));
    expect(inspect([error, registry, session, harness.logged], { depth: 4 })).not.toContain('secret');
  });

  it('keeps data from others at every moment, who get errors and not absence', async () => {
    const { session, outsider } = await insiderAndOutsider();
    const seen = new Set();
    for (let index = 0; index < 30; index++) {
      const creating = session.create(`/${index}`, 'private', 'persistent');
      const reads = Array.from({ length: 20 }, () => outsider.get(`/${index}`).catch(() => undefined));
      for (const node of await Promise.all(reads)) seen.add(node?.data);
      await creating;
    }
    expect(seen).not.toContain('private');
    for (const call of [
      () => outsider.get('/0'),
      () => outsider.children('/0'),
      () => outsider.set('/0', '', ANY_VERSION),
    ]) {
      await expect(call()).rejects.toMatchObject({
        code: 'REGISTRY_UNAVAILABLE',
        message: expect.stringContaining('not authorised'),
      });
    }
  });

  it.each(['persistent', 'ephemeral'])('lets a create (%s) succeed where an earlier one broke off', async (mode) => {
    const { session, outsider } = await insiderAndOutsider();
    await outsider.create('/node', DRAFT, mode);
    expect(await session.create('/node', 'data', mode)).toEqual({ path: '/node' });
    expect(await session.get('/node')).toMatchObject({ data: 'data', stat: { owned: mode === 'ephemeral' } });
    await expect(outsider.get('/node')).rejects.toThrow('not authorised');
  });

  it('treats nodes whose creation broke off as absent, unless they are in use as folders', async () => {
    const { session, outsider } = await insiderAndOutsider();
    for (const path of ['/a', '/a/child', '/b', '/folder', '/c']) await outsider.create(path, DRAFT, 'persistent');
    await session.create('/folder/child', '', 'persistent');
    const [a, b, folder] = await Promise.all([session.get('/a'), session.exists('/b'), session.get('/folder')]);
    expect([a, b, folder.data]).toEqual([undefined, undefined, '']);
    expect(await session.set('/c', 'private', ANY_VERSION)).toBe('absent');
    expect((await session.children('/')).sort()).toEqual(['_cluster', 'folder']);
  });
});
