import { afterAll, beforeAll, expect } from '@jest/globals';
import { readHistory } from '../chaos/rig/evidence.js';
import { until } from '../chaos/rig/until.js';
import { startPostgres, startZooKeeper } from '../support/servers.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { EVERY_SECOND, LONG_SESSION, scenario } from './scenario.js';

let zookeeper, database;
beforeAll(async () => void ([zookeeper, database] = await Promise.all([startZooKeeper(), startPostgres()])));
afterAll(() => Promise.all([zookeeper.stop(), database.stop()]));

const clusterOf = (stage, job) =>
  stage.cluster({
    serverLists: zookeeper.address,
    sessionTimeoutMilliseconds: LONG_SESSION,
    tracing: { url: database.url },
    jobs: { job: { elasticJobClass: 'HeldJob', ...job } },
  });

/** A survivor that leads, and a victim whose rows stay in its buffer until it is killed. */
async function survivorAndVictim(stage) {
  const proxy = await stage.own(startTcpProxy(database.port));
  const cluster = clusterOf(stage, { shardingTotalCount: 2 });
  const survivor = await cluster.start();
  const victim = await cluster.start({ tracing: { url: database.url.replace(`:${database.port}`, `:${proxy.port}`) } });
  await cluster.spread(survivor, 'job', 2);
  proxy.cut();
  return { cluster, survivor, victim };
}

/** Runs the job once more, and returns the statuses that history then has for the earlier requests. */
async function recordedFor(worker, requests: string[]) {
  await worker.call('result', await worker.call('trigger', 'job', { parameter: 'last' }));
  const rows = await readHistory(worker, 'job');
  return requests.map((id) => rows.find(({ firingId }) => firingId === id)?.status);
}

scenario('history gets the outcome of an instance that dies just after handing its shard over', async (stage) => {
  const { cluster, survivor, victim } = await survivorAndVictim(stage);
  await survivor.call('update', 'job', { cron: EVERY_SECOND });
  const { instanceId, token } = await cluster.journal.seen('start', { pid: victim.pid });
  await survivor.call('pauseInstance', instanceId);
  await cluster.spread(survivor, 'job', 1);
  cluster.release('job');
  await cluster.journal.seen('end', { pid: survivor.pid, item: 1 });

  await victim.kill();

  const rows = await readHistory(survivor, 'job');
  expect(rows.filter((row) => row.instanceId === instanceId)).toMatchObject([
    { fencingToken: token, status: 'succeeded' },
  ]);
});

scenario('history gets the last outcome of a shard that is retired just before its instance dies', async (stage) => {
  const { cluster, survivor, victim } = await survivorAndVictim(stage);
  cluster.release('job');
  const request = await survivor.call('trigger', 'job', { parameter: 'first', items: [1] });
  await survivor.call('result', request);
  await survivor.call('update', 'job', { shardingTotalCount: 1 });
  await until('the new layout', async () => !(await survivor.call('get', 'job')).layoutChanging);

  await victim.kill();

  expect(await recordedFor(survivor, [request])).toEqual(['succeeded']);
});

scenario('history gets every outcome of an instance that dies while it races through a backlog', async (stage) => {
  const cluster = clusterOf(stage, {});
  const victim = await cluster.start();
  await victim.call('history', 'job');
  const requests = [];
  for (let count = 0; count < 30; count++)
    requests.push(await victim.call('trigger', 'job', { parameter: `${count}` }));
  await victim.call('trigger', 'job', { parameter: 'fatal' });

  cluster.release('job');
  await victim.exited;

  expect(await recordedFor(await cluster.start(), requests)).toEqual(requests.map(() => 'succeeded'));
});
