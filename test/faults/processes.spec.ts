import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { announcedOutcomes, readHistory } from '../chaos/rig/evidence.js';
import { until } from '../chaos/rig/until.js';
import { startZooKeeper } from '../support/servers.js';
import { scratchFolder } from '../support/servers/server-process.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { after, EVERY_SECOND, LONG_SESSION, scenario, SHORT_SESSION } from './scenario.js';

let zookeeper;
beforeAll(async () => void (zookeeper = await startZooKeeper()));
afterAll(() => zookeeper.stop());

const options = (sessionTimeoutMilliseconds, jobs) => ({
  serverLists: zookeeper.address,
  sessionTimeoutMilliseconds,
  jobs,
});

scenario(
  'a blocked event loop keeps its running shard for three session timeouts, and gives up its idle ones',
  async (stage) => {
    const cluster = stage.cluster(
      options(SHORT_SESSION, {
        block: { elasticJobClass: 'BlockingJob', failover: true },
        tick: { elasticJobClass: 'WorkJob', cron: EVERY_SECOND, shardingTotalCount: 4 },
      }),
    );
    const { journal } = cluster;
    const workers = await cluster.startMany(2);
    const client = await cluster.startClient();
    await cluster.spread(client, 'tick', 2);
    // Between two firings, so that the shards of `tick` are idle.
    await client.call('pause', 'tick');
    await until('a skipped firing of each shard', async () =>
      (await client.call('get', 'tick')).shards.every(({ lastOutcome }) => lastOutcome?.status === 'skipped'),
    );
    const request = await client.call('trigger', 'block', { parameter: 'once' });
    const blocked = await journal.seen('start', { jobName: 'block' });
    await client.call('resume', 'tick');

    const other = workers.find(({ pid }) => pid !== blocked.pid);
    for (const item of [0, 1, 2, 3]) {
      await journal.seen('start', { jobName: 'tick', item, pid: other.pid, time: after(blocked.time) });
    }
    await sleep(Math.max(0, blocked.time + 3 * SHORT_SESSION - Date.now()));
    cluster.release('block');

    expect(await client.call('result', request)).toMatchObject([{ status: 'succeeded', attempt: 1 }]);
    expect(journal.all('start', { jobName: 'block' })).toEqual([blocked]);
    expect(journal.all('abort', { jobName: 'block' })).toEqual([]);
    await cluster.spread(client, 'tick', 2);
  },
);

scenario('a run is aborted before another instance starts its shard, when its network goes silent', async (stage) => {
  const proxy = await stage.own(startTcpProxy(zookeeper.port));
  const cluster = stage.cluster(options(SHORT_SESSION, { held: { elasticJobClass: 'HeldJob', failover: true } }));
  const { journal } = cluster;
  const victim = await cluster.start({ serverLists: proxy.address });
  await victim.call('trigger', 'held', { parameter: 'once' });
  const first = await journal.seen('start');
  const rescuer = await cluster.start();

  proxy.drop();
  const second = await journal.seen('start', { pid: rescuer.pid });

  const story = journal.read().filter(({ type }) => ['start', 'abort', 'end'].includes(type));
  expect(story).toMatchObject([first, { type: 'abort', kind: 'lease-lost' }, { type: 'end' }, second]);
  expect(second).toMatchObject({ attempt: 2, source: 'FAILOVER', firing: 'once' });
  expect(second.token).toBeGreaterThan(first.token);

  proxy.heal();
  await until('the instance to rejoin', async () => (await rescuer.call('get', 'held')).instanceCount === 2);
});

scenario('a process that wakes after its shard has moved has its checkpoint and its outcome refused', async (stage) => {
  const cluster = stage.cluster(options(SHORT_SESSION, { job: { elasticJobClass: 'StubbornJob', failover: true } }));
  const { journal } = cluster;
  const frozen = await cluster.start();
  const request = await frozen.call('trigger', 'job', { parameter: 'once' });
  await journal.seen('checkpoint', { saved: true });
  const rescuer = await cluster.start();

  frozen.signal('both', 'SIGSTOP');
  await journal.seen('checkpoint', { pid: rescuer.pid, saved: true });
  cluster.release('job', 1);
  frozen.signal('both', 'SIGCONT');
  await journal.seen('end', { attempt: 1, returned: true });
  expect(journal.all('checkpoint', { pid: frozen.pid })[1]).toMatchObject({ saved: false, code: 'CLAIM_LOST' });

  // A third attempt shows which checkpoint stands.
  await journal.seen('joined', { pid: frozen.pid, time: after(journal.all('signal')[0].time) });
  await rescuer.kill();
  cluster.release('job', 3);
  const { outcomes } = await until('the outcome', async () => {
    const result = await frozen.call('outcomes', 'job', request);
    return result.complete && result;
  });
  expect(outcomes).toMatchObject([{ status: 'succeeded', attempt: 3 }]);
  const starts = journal.all('start');
  expect(starts.map(({ checkpoint }) => checkpoint)).toEqual([undefined, 'early in attempt 1', 'early in attempt 2']);
  expect(starts[1].token).toBeGreaterThan(starts[0].token);
  expect(starts[2].token).toBeGreaterThan(starts[1].token);
  expect(announcedOutcomes(journal, 'job').filter(({ attempt }) => attempt === 1)).toMatchObject([{ status: 'lost' }]);
});

scenario(
  'nothing stays running when every instance is killed in mid-run: slots fail over or are lost',
  async (stage) => {
    const folder = scratchFolder('history');
    await stage.own(Promise.resolve({ stop: folder.remove }));
    const held = { elasticJobClass: 'HeldJob', shardingTotalCount: 2 };
    const cluster = stage.cluster({
      ...options(SHORT_SESSION, { plain: held, rescued: { ...held, failover: true } }),
      tracing: { url: `sqlite:${folder.path}/history.db` },
    });
    const workers = await cluster.startMany(2);
    const story = async (reader) =>
      [...(await readHistory(reader, 'plain')), ...(await readHistory(reader, 'rescued'))]
        .map(({ jobName, shardingItem, attempt, status }) => `${jobName} ${shardingItem} #${attempt} ${status}`)
        .sort();
    await cluster.spread(workers[0], 'plain', 2);
    for (const job of ['plain', 'rescued']) await workers[0].call('trigger', job, { parameter: 'once' });
    await until(
      'four rows',
      async () => (await story(workers[0])).filter((row) => row.endsWith('running')).length === 4,
    );

    await Promise.all(workers.map((worker) => worker.kill('both')));
    cluster.release('rescued', 2);
    const [reader] = await cluster.startMany(2);

    const rows = await until('every row to have an outcome', async () => {
      const rows = await story(reader);
      return rows.length >= 6 && !rows.some((row) => row.endsWith('running')) && rows;
    });
    expect(rows).toEqual([
      ...['plain 0 #1 lost', 'plain 1 #1 lost'],
      ...['rescued 0 #1 lost', 'rescued 0 #2 succeeded', 'rescued 1 #1 lost', 'rescued 1 #2 succeeded'],
    ]);
    expect(cluster.journal.all('start')).toHaveLength(6);
    expect((await reader.call('list')).map(({ runningShards }) => runningShards)).toEqual([0, 0]);
  },
);

scenario(
  'a job that kills its process every time gets four attempts and an alert, and the cluster lives',
  async (stage) => {
    const cluster = stage.cluster(
      options(LONG_SESSION, {
        fatal: { elasticJobClass: 'WorkJob', failover: true },
        tick: { elasticJobClass: 'WorkJob', cron: EVERY_SECOND },
      }),
    );
    const { journal } = cluster;
    const [client] = await Promise.all([cluster.startClient(), cluster.startMany(5)]);

    const outcomes = await client.call('result', await client.call('trigger', 'fatal', { parameter: 'fatal' }));

    expect(outcomes).toMatchObject([{ status: 'lost', attempt: 4, final: true }]);
    const alert = await journal.seen('alert', { jobName: 'fatal', kind: 'lost' });
    await journal.seen('end', { jobName: 'tick', time: after(Math.max(alert.time, Date.now())) });
    expect(journal.all('start', { jobName: 'fatal' }).map(({ attempt }) => attempt)).toEqual([1, 2, 3, 4]);
    expect(await client.call('instances')).toHaveLength(1);
  },
);

scenario('a reconnect and the death of the keeper disturb no run', async (stage) => {
  const proxy = await stage.own(startTcpProxy(zookeeper.port));
  const cluster = stage.cluster(options(LONG_SESSION, { held: { elasticJobClass: 'HeldJob', failover: true } }));
  const { journal } = cluster;
  const worker = await cluster.start({ serverLists: proxy.address });
  await worker.call('trigger', 'held', { parameter: 'once' });
  const start = await journal.seen('start');
  await cluster.start();

  const faults = [() => proxy.reset(), () => worker.signal('keeper', 'SIGKILL')];
  for (const [before, fault] of faults.entries()) {
    fault();
    await until(
      'a reconnect',
      () => journal.all('registry', { pid: worker.pid, state: 'reconnected' }).length > before,
    );
  }
  cluster.release('held');

  const { outcome } = await journal.seen('run-finished');
  expect(outcome).toMatchObject({ status: 'succeeded', attempt: 1, instanceId: start.instanceId });
  expect(journal.all('start')).toEqual([start]);
  expect(journal.all('abort')).toEqual([]);
});
