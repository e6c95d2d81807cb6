import { describe, expect, it } from '@jest/globals';
import { WatchTable } from '../../libs/elasticjob/src/registry/watch-table.js';
import { EVERY_10_SECONDS, job, range, scenario } from './cluster.js';

const cron = EVERY_10_SECONDS;

/** What an operation leaves when it is cut off after its first write. */
function editPlan(cluster, change) {
  const [path] = cluster.paths(/^\/tenant\/plan$/);
  cluster.store.set(path, JSON.stringify({ ...JSON.parse(cluster.store.get(path).data), ...change }), -1);
}

describe('a change of handler', () => {
  scenario('lets the run under the old one finish first', async (cluster) => {
    await cluster.add([], { handlers: [job('slow', {}, cluster.takes(25)), job('quick')] });
    await cluster.operations.upsert('tenant', { handler: 'slow', cron, failover: true });
    await cluster.to(12);
    await cluster.operations.upsert('tenant', { handler: 'quick', cron, failover: true });
    await cluster.to(41);
    expect(cluster.story()).toEqual(['10 succeeded', '20 missed', '30 succeeded', '40 succeeded']);
  });

  scenario('that was cut off is finished by a worker', async (cluster) => {
    await cluster.add([], { handlers: [job('old'), job('new')] });
    await cluster.operations.upsert('tenant', { handler: 'old', cron });
    await cluster.to(12);
    editPlan(cluster, { handler: 'new' });
    await cluster.to(21);
    expect(cluster.times()).toEqual([10, 20]);
    expect(cluster.paths(/handlers\/.+\/tenant/)).toEqual(['/test/_cluster/handlers/new/tenant']);
  });
});

scenario('a job that is declared again runs, though its removal was cut off', async (cluster) => {
  await cluster.stop(await cluster.add(job('tenant', { cron })));
  editPlan(cluster, { removed: true });
  await cluster.add(job('tenant', { cron }));
  await cluster.to(11);
  expect(cluster.times()).toEqual([10]);
  expect(cluster.problems('repaired')).toEqual([]);
});

scenario('a busy shard keeps its slots through more changes of the rules than a plan holds', async (cluster) => {
  const firstIsLong = cluster.takes(({ shardingItem }) => (shardingItem === 0 && cluster.now < 11 ? 35 : 0));
  await cluster.add(job('sync', { cron, misfire: 'all', shardingTotalCount: 70 }, firstIsLong));
  await cluster.to(35);
  for (const item of range(1, 69)) await cluster.operations.pause('sync', { items: [item] });
  await cluster.to(46);
  expect(cluster.times('sync', 0)).toEqual([10, 20, 30, 40]);
});

describe('a backlog that waits for capacity', () => {
  scenario('does not run in a pause', async (cluster) => {
    await cluster.add([job('hog', {}, cluster.takes(300)), job('sync', { cron })], { maxConcurrentShards: 1 });
    await cluster.operations.trigger('hog');
    await cluster.to(200);
    await cluster.operations.pause('sync');
    await cluster.to(320);
    expect(cluster.times('sync')).toEqual([]);
  });

  scenario('does not starve a trigger', async (cluster) => {
    const greedy = (name) => job(name, { cron }, cluster.takes(8));
    await cluster.add([greedy('a'), greedy('b')], { maxConcurrentShards: 1 });
    await cluster.to(100);
    const trigger = await cluster.operations.trigger('b');
    await cluster.to(400);
    expect(await cluster.operations.outcomes('b', trigger.id)).toMatchObject({ complete: true });
  });
});

describe('a shard that is never idle', () => {
  const cases = [
    ['each run is replaced', { misfire: 'replace' }, 15, 12],
    ['each run ends just as the next is due', {}, 10, 85],
  ] as const;
  for (const [cause, options, seconds, longestWait] of cases) {
    scenario(`still serves a trigger when ${cause}`, async (cluster) => {
      await cluster.add(job('sync', { cron, ...options }, cluster.takes(seconds)));
      await cluster.to(12);
      await cluster.operations.trigger('sync');
      await cluster.advance(longestWait);
      expect(cluster.runs().filter(({ context }) => context.source === 'MANUAL')).toHaveLength(1);
    });
  }
});

scenario('a fixed delay that was paused with no instance alive does not run at boot', async (cluster) => {
  const poll = job('poll', { fixedDelayMilliseconds: 10_000 });
  const first = await cluster.add(poll);
  await cluster.to(5);
  await cluster.stop(first);
  await cluster.to(20);
  await cluster.operations.pause('poll');
  await cluster.to(30);
  await cluster.add(poll);
  await cluster.to(60);
  expect(cluster.runs()).toHaveLength(1);
});

scenario('a broadcast job stops where its placement no longer fits', async (cluster) => {
  await cluster.addMany(2, job('sweep', { cron, broadcast: true }));
  await cluster.to(12);
  await cluster.operations.update('sweep', { placement: { labels: { gpu: 'yes' } } });
  await cluster.to(35);
  expect(cluster.times()).toEqual([10, 10]);
});

scenario('firings that wait for one long shard cost no more as they pile up', async (cluster) => {
  const endless = async ({ shardingItem, signal, saveCheckpoint }) => {
    while (shardingItem === 0 && !signal.aborted)
      await cluster.sleep(1, signal).then(() => saveCheckpoint(cluster.now));
  };
  const parent = job('parent', { cron: '* * * * * ?', shardingTotalCount: 2, resumable: true }, endless);
  const instance = await cluster.add([parent, job('child', { dependsOn: 'parent' })]);
  const callsFrom = async (second) => {
    await cluster.to(second);
    const before = instance.calls.length;
    await cluster.advance(6);
    return instance.calls.length - before;
  };
  const [early, late] = [await callsFrom(12), await callsFrom(108)];
  expect(late).toBeLessThanOrEqual(early);
});

scenario('the largest item parameters fit a plan while the layout changes', async (cluster) => {
  const tenants = (prefix) => range(0, 999).map((item) => `${prefix}${'"'.repeat(120)}${item}`);
  await cluster.add(job('sync', { shardingTotalCount: 1000, shardingItemParameters: tenants('a') }));
  await cluster.operations.update('sync', { shardingItemParameters: tenants('b') });
  await cluster.advance(1);
  await cluster.fire('sync', { items: [999] });
  expect(cluster.runs().map(({ context }) => context.shardingParameter)).toEqual([tenants('b')[999]]);
});

it('watchers that nobody listens to any more do not pile up on a node that never changes', () => {
  const table = new WatchTable();
  const kept = () => undefined;
  table.add('data', '/node', kept);
  for (let count = 0; count < 10_000; count++) {
    const watcher = Object.assign(() => undefined, { spent: false });
    table.add('data', '/node', watcher);
    watcher.spent = true;
  }
  const left = table.takeAll();
  expect(left).toContain(kept);
  expect(left.length).toBeLessThan(100);
});
