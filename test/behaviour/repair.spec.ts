import { describe, expect } from '@jest/globals';
import { type Cluster, EVERY_10_SECONDS, everySlot, job, MINUTE, range, scenario } from './cluster.js';

const sync = job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2, reconcileIntervalMinutes: 1 });
const handlers = [job('report')];

function matching(cluster: Cluster, pattern: RegExp): string[] {
  const paths = cluster.paths(pattern);
  expect(paths).not.toEqual([]);
  return paths;
}

const damages = {
  deleted: (cluster: Cluster, pattern: RegExp) =>
    matching(cluster, pattern).map((path) => cluster.store.removeTree(path)),
  garbled: (cluster: Cluster, pattern: RegExp) =>
    matching(cluster, pattern).map((path) => cluster.store.set(path, '{"format":1,"oops', -1)),
};

function raiseFormat(cluster: Cluster, pattern: RegExp): () => boolean {
  const path = matching(cluster, pattern)[0]!;
  const data = JSON.stringify({ ...(JSON.parse(cluster.store.get(path)!.data) as object), format: 99 });
  cluster.store.set(path, data, -1);
  return () => cluster.store.get(path)?.data === data;
}

describe('nodes damaged by hand', () => {
  scenario('a healthy cluster reports no problem', async (cluster) => {
    const old = await cluster.addMany(2, sync, { handlers });
    await cluster.operations.upsert('tenant', { handler: 'report', cron: EVERY_10_SECONDS });
    await cluster.deploy(old, sync, { handlers });
    await cluster.to(75);
    await cluster.until(cluster.operations.remove('tenant'));
    await cluster.advance(5);
    expect(cluster.events.filter(({ type }) => type === 'problem')).toEqual([]);
  });

  const cases: [keyof typeof damages, string, RegExp][] = [
    ['deleted', 'plan', /^\/sync\/plan$/],
    ['garbled', 'plan', /^\/sync\/plan$/],
    ['deleted', 'shard record', /^\/sync\/.*shards\/0$/],
    ['garbled', 'shard record', /^\/sync\/.*shards\/0$/],
    ['deleted', 'state of a job', /^\/sync\/state-\w+$/],
    ['deleted', 'list of members', /^\/sync\/instances$/],
    ['deleted', 'job', /^\/sync$/],
    ['deleted', 'node of an instance', /^\/_cluster\/nodes\/.*0$/],
    ['garbled', 'node of an instance', /^\/_cluster\/nodes\/.*0$/],
    ['deleted', 'list of instances', /^\/_cluster\/nodes$/],
    ['deleted', 'list of jobs made at run time', /^\/_cluster\/handlers$/],
    ['garbled', 'plan of a job made at run time', /^\/tenant\/plan$/],
    ['deleted', 'plan of a job made at run time', /^\/tenant\/plan$/],
    ['deleted', 'node of the cluster', /^\/_cluster$/],
    ['deleted', 'namespace', /^$/],
  ];
  for (const [damage, what, pattern] of cases) {
    scenario(`a ${damage} ${what} is repaired and reported, and no slot or edit is lost`, async (cluster) => {
      await cluster.addMany(2, sync, { handlers });
      await cluster.operations.upsert('tenant', { handler: 'report', cron: EVERY_10_SECONDS });
      await cluster.operations.update('sync', { jobParameter: 'edited' });
      await cluster.to(15);
      const reported = cluster.problems('repaired').length;
      if (what === 'namespace') cluster.store.removeTree('/test');
      else damages[damage](cluster, pattern);
      await cluster.to(41);
      expect(cluster.slots('sync')).toEqual(everySlot([10, 20, 30, 40], 2));
      expect(cluster.times('tenant')).toEqual([10, 20, 30, 40]);
      expect(await cluster.operations.get('sync')).toMatchObject({
        instanceCount: 2,
        settings: { jobParameter: 'edited' },
      });
      expect(cluster.problems('repaired').length).toBeGreaterThan(reported);
    });
  }

  for (const damage of ['deleted', 'garbled'] as const) {
    scenario(`a record ${damage} in mid-run still gets that run's outcome`, async (cluster) => {
      await cluster.addMany(2, job('sync', { cron: EVERY_10_SECONDS }, cluster.takes(5)));
      await cluster.to(12);
      damages[damage](cluster, /shards\/0$/);
      await cluster.to(26);
      expect(cluster.story()).toEqual(['10 succeeded', '20 succeeded']);
    });

    scenario(`a record ${damage} with no instance alive repeats nothing`, async (cluster) => {
      const declared = job('sync', { cron: EVERY_10_SECONDS, misfire: 'all' });
      const a = await cluster.add(declared);
      await cluster.to(25);
      await cluster.stop(a);
      damages[damage](cluster, /shards\/0$/);
      await cluster.add(declared);
      await cluster.to(31);
      expect(cluster.times()).toEqual([10, 20, 30]);
    });

    scenario(`a plan ${damage} with no instance alive is made again from the code`, async (cluster) => {
      const a = await cluster.add(sync);
      await cluster.to(15);
      await cluster.stop(a);
      damages[damage](cluster, /plan$/);
      await cluster.add(sync);
      await cluster.to(85);
      expect(cluster.slots()).toEqual(everySlot(range(10, 80, 10), 2));
      expect(cluster.paths(/state-\w+$/)).toHaveLength(1);
    });

    scenario(`a ${damage} stamp does not open the namespace to another environment`, async (cluster) => {
      await cluster.add(sync, { environment: 'production' });
      damages[damage](cluster, /stamp$/);
      await cluster.advance(2 * MINUTE);
      await expect(cluster.add(sync, { environment: 'staging' })).rejects.toThrow(/production/);
    });

    scenario(`a ${damage} result neither hangs its firing nor runs its shard again`, async (cluster) => {
      const uneven = cluster.takes(({ shardingItem }) => shardingItem * 5);
      await cluster.add(job('sync', { shardingTotalCount: 2, reconcileIntervalMinutes: 1 }, uneven));
      const trigger = await cluster.operations.trigger('sync');
      await cluster.to(2);
      damages[damage](cluster, /firings\/.+\/0$/);
      expect(await cluster.until(trigger.result())).toHaveLength(2);
      expect(cluster.runs()).toHaveLength(2);
    });
  }

  scenario('a garbled request is removed and reported, and the next one runs', async (cluster) => {
    const a = await cluster.add(job('sync'));
    await cluster.stop(a);
    const garbled = await cluster.operations.trigger('sync');
    damages.garbled(cluster, /queue\/.+/);
    await cluster.add(job('sync'));
    expect(await cluster.fire('sync')).toMatchObject([{ status: 'succeeded' }]);
    await expect(garbled.result()).rejects.toMatchObject({ code: 'REQUEST_NOT_FOUND' });
    expect(cluster.problems('repaired')).toContainEqual(expect.stringContaining(garbled.id));
  });

  scenario('a job made at run time can be removed though its plan is garbled', async (cluster) => {
    const a = await cluster.add([], { handlers });
    await cluster.operations.upsert('tenant', { handler: 'report' });
    await cluster.stop(a);
    damages.garbled(cluster, /plan$/);
    expect(await cluster.operations.list()).toMatchObject([{ name: 'tenant', status: 'unreadable' }]);
    await cluster.until(cluster.operations.remove('tenant'));
    expect(cluster.paths(/tenant/)).toEqual([]);
  });

  scenario("deleting an instance's node under a job shuts that job down there, as in ElasticJob", async (cluster) => {
    const [a] = await cluster.addMany(2, sync);
    await cluster.to(5);
    cluster.store.removeTree(`/test/sync/instances/${a.id}`);
    await cluster.to(15);
    await cluster.operations.resumeInstance(a.id, { job: 'sync' });
    await cluster.to(21);
    expect([cluster.placesAt(10), cluster.placesAt(20)]).toEqual(['bb', 'ab']);
  });
});

describe('a registry that loses data', () => {
  scenario('after a wipe, jobs, edits and pauses come back, and nothing runs twice', async (cluster) => {
    await cluster.addMany(2, [sync, job('paused', { cron: EVERY_10_SECONDS })], { handlers });
    await cluster.operations.upsert('tenant', { handler: 'report', cron: EVERY_10_SECONDS });
    await cluster.operations.pause('paused');
    await cluster.to(20);
    cluster.store.wipe();
    await cluster.to(31);
    expect(cluster.slots('sync')).toEqual(everySlot([10, 20, 30], 2));
    expect([cluster.times('tenant'), cluster.times('paused')]).toEqual([[10, 20, 30], []]);
    expect(cluster.problems('repaired')).toContainEqual(expect.stringContaining('wiped'));
  });

  scenario('after a restore, neither fire times nor triggers since the backup run again', async (cluster) => {
    await cluster.addMany(2, job('sync', { cron: EVERY_10_SECONDS, misfire: 'all' }, cluster.takes(2)));
    await cluster.to(11);
    await cluster.operations.trigger('sync');
    const backup = cluster.store.snapshot();
    await cluster.to(45);
    cluster.store.restore(backup);
    await cluster.to(55);
    expect(cluster.times()).toEqual([10, 11, 20, 30, 40, 50]);
    const tokens = cluster.runs().map(({ context }) => context.fencingToken);
    expect(tokens).toEqual(tokens.toSorted((a, b) => a - b));
    expect(cluster.problems('repaired')).toContainEqual(expect.stringContaining('restored'));
  });

  scenario('after a restore, a job made at run time since the backup comes back', async (cluster) => {
    await cluster.addMany(2, [], { handlers });
    await cluster.to(3);
    const backup = cluster.store.snapshot();
    await cluster.operations.upsert('tenant', { handler: 'report', cron: EVERY_10_SECONDS });
    await cluster.to(15);
    cluster.store.restore(backup);
    await cluster.to(21);
    expect(cluster.times()).toEqual([10, 20]);
  });
});

describe('what a newer release stored', () => {
  scenario('a plan is left alone, with a clear error, and other jobs go on', async (cluster) => {
    const jobs = [sync, job('other', { cron: EVERY_10_SECONDS })];
    await cluster.add(jobs);
    await cluster.to(5);
    const untouched = raiseFormat(cluster, /^\/sync\/plan$/);
    await cluster.add(jobs);
    await cluster.to(75);
    for (const operation of ['get', 'trigger', 'pause', 'remove'] as const) {
      await expect(cluster.operations[operation]('sync')).rejects.toMatchObject({ code: 'NEWER_FORMAT' });
    }
    expect([untouched(), cluster.times('sync'), cluster.times('other').length]).toEqual([true, [], 7]);
    expect(cluster.problems('newer-format')).toEqual(Array(2).fill(expect.stringContaining('Upgrade')));
  });

  scenario('a record is left alone, and the other shards go on', async (cluster) => {
    await cluster.add(sync, { maxConcurrentShards: 1 });
    await cluster.to(5);
    const untouched = raiseFormat(cluster, /shards\/0$/);
    await cluster.to(25);
    expect([untouched(), cluster.slots()]).toEqual([true, ['10:1/2', '20:1/2']]);
    expect(cluster.problems('newer-format')).toHaveLength(1);
  });

  scenario('a request is left alone', async (cluster) => {
    await cluster.stop(await cluster.add(job('sync')));
    await cluster.operations.trigger('sync');
    const untouched = raiseFormat(cluster, /queue\/.+/);
    await cluster.add(job('sync'));
    await cluster.advance(5);
    expect([untouched(), cluster.runs(), cluster.problems('newer-format').length]).toEqual([true, [], 1]);
  });

  scenario('a result is left alone', async (cluster) => {
    const uneven = cluster.takes(({ shardingItem }) => shardingItem * 5);
    await cluster.add(job('sync', { shardingTotalCount: 2 }, uneven));
    await cluster.operations.trigger('sync');
    await cluster.to(2);
    const untouched = raiseFormat(cluster, /firings\/.+\/0$/);
    await cluster.to(10);
    expect([untouched(), cluster.runs().length]).toEqual([true, 2]);
  });

  scenario('a stamp stops the boot', async (cluster) => {
    await cluster.add(sync);
    const untouched = raiseFormat(cluster, /stamp$/);
    await expect(cluster.add(sync)).rejects.toMatchObject({ code: 'NEWER_FORMAT' });
    expect(untouched()).toBe(true);
  });
});
