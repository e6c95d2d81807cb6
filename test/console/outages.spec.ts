import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startConsole } from 'nestjs-elasticjob/console';
import { eventually } from '../nest/processes.js';
import { freePort, startZooKeeper } from '../support/servers.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { send, silent } from './support.js';

let zookeeper, link, running;

const get = (path) =>
  send(`${running.url}api/${path}`, { headers: { authorization: `Bearer ${running.loginUrl.split('=')[1]}` } });
const jobsAnswer = (status) => eventually(async () => (await get('jobs')).status === status);

beforeAll(async () => {
  zookeeper = await startZooKeeper();
  link = await startTcpProxy(zookeeper.port);
  link.cut();
  const shop = {
    regCenter: {
      serverLists: link.address,
      namespace: 'shop',
      sessionTimeoutMilliseconds: 2000,
      connectionTimeoutMilliseconds: 2000,
    },
    tracing: { url: `postgres://history:not-for-the-console@127.0.0.1:${await freePort()}/history` },
  };
  running = await startConsole({ clusters: { shop }, port: 0, logger: silent });
}, 180_000);

afterAll(async () => {
  await running?.close();
  await Promise.all([link?.stop(), zookeeper?.stop()]);
});

it('starts while ZooKeeper and the database are down, and says which is missing', async () => {
  const [jobs, runs] = await Promise.all([get('jobs'), get('runs')]);
  expect(jobs).toMatchObject({ status: 503, body: { code: 'REGISTRY_UNAVAILABLE' } });
  expect(runs).toMatchObject({ status: 503, body: { code: 'HISTORY_UNAVAILABLE' } });
  expect(runs.body.message).not.toContain('not-for-the-console');
  link.heal();
  await jobsAnswer(200);
});

it('stops answering from its cache when the network goes silent, and recovers after its session expired', async () => {
  link.drop();
  await jobsAnswer(503);
  await eventually(async () => /^zk_global_sessions\s+0$/m.test(await zookeeper.command('mntr')));
  expect((await get('overview')).status).toBe(503);
  link.heal();
  await jobsAnswer(200);
});
