import { describe, expect } from '@jest/globals';
import { LIMITS } from '../../libs/elasticjob/src/support/limits.js';
import { dateAt, EVERY_10_SECONDS, everySlot, job, range, scenario } from './cluster.js';

const child = job('child', { dependsOn: 'parent' });

describe('a dependent job', () => {
  scenario("starts once, after the last of its parent's eight shards", async (cluster) => {
    const uneven = cluster.takes(({ shardingItem }) => shardingItem);
    await cluster.addMany(3, [child, job('parent', { cron: EVERY_10_SECONDS, shardingTotalCount: 8 }, uneven)]);
    await cluster.to(28);
    expect(cluster.runs('child')).toMatchObject([
      { time: 10, start: 17, context: { source: 'DEPENDENCY' } },
      { time: 20, start: 27 },
    ]);
  });

  scenario('waits for all its parents to succeed for the same time', async (cluster) => {
    await cluster.addMany(2, [
      job('fast', { cron: EVERY_10_SECONDS }),
      job('slow', { cron: '0/20 * * * * ?' }, cluster.takes(12)),
      job('child', { dependsOn: ['fast', 'slow'], shardingTotalCount: 2 }),
    ]);
    await cluster.to(55);
    expect(cluster.slots('child')).toEqual(everySlot([20, 40], 2));
    expect(cluster.runs('child', 0).map(({ start }) => start)).toEqual([32, 52]);
  });

  scenario(
    'is skipped down the chain by a failure, and released by running the failed shard again',
    async (cluster) => {
      let broken = true;
      const parent = job('parent', { cron: '10 0 * * * ?', shardingTotalCount: 4 }, ({ shardingItem }) => {
        if (broken && shardingItem === 2) throw new Error('boom');
      });
      await cluster.addMany(2, [parent, child, job('grandchild', { dependsOn: 'child' })]);
      await cluster.to(200);
      expect(cluster.outcomes('child')).toMatchObject([
        { status: 'skipped', reason: expect.stringContaining('parent') },
      ]);
      broken = false;
      await cluster.fire('parent', { items: [2], scheduledTime: dateAt(10) });
      await cluster.advance(1);
      for (const name of ['child', 'grandchild']) expect(cluster.story(name)).toEqual(['10 skipped', '10 succeeded']);
    },
  );

  scenario('with two parents is released by running only the failed one again', async (cluster) => {
    const cron = '10 0 * * * ?';
    await cluster.add([
      job('good', { cron }),
      job('bad', { cron }, ({ source }) => source !== 'MANUAL' && Promise.reject(new Error('boom'))),
      job('child', { dependsOn: ['good', 'bad'] }),
    ]);
    await cluster.to(20);
    await cluster.fire('bad', { scheduledTime: dateAt(10) });
    await cluster.advance(1);
    expect(cluster.story('child')).toEqual(['10 skipped', '10 succeeded']);
  });

  scenario('follows each firing of a back-fill, and a change of shard count', async (cluster) => {
    await cluster.addMany(2, [
      job('parent', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 }, cluster.takes(1)),
      child,
    ]);
    await cluster.operations.backfill('parent', { from: dateAt(-20), to: dateAt(-10) });
    await cluster.to(10.5);
    await cluster.operations.update('parent', { shardingTotalCount: 3 });
    await cluster.to(22);
    expect(cluster.times('child')).toEqual([-20, -10, 10, 20]);
  });

  scenario('follows a trigger of all shards, and not one of some', async (cluster) => {
    await cluster.add([job('parent', { shardingTotalCount: 2 }), child]);
    await cluster.fire('parent', { items: [0] });
    await cluster.to(5);
    await cluster.fire('parent');
    await cluster.advance(1);
    expect(cluster.story('child')).toEqual(['5 succeeded']);
  });

  scenario('in another application gets each firing, also those while it was down', async (cluster) => {
    const first = await cluster.add(child);
    await cluster.add(job('parent', { cron: EVERY_10_SECONDS }));
    await cluster.to(15);
    await cluster.stop(first);
    await cluster.to(35);
    await cluster.add(child);
    await cluster.advance(1);
    expect(cluster.times('child')).toEqual([10, 20, 30]);
  });

  scenario('is skipped while paused, with no burst afterwards', async (cluster) => {
    await cluster.add([job('parent', { cron: EVERY_10_SECONDS }), child]);
    await cluster.operations.pause('child');
    await cluster.to(15);
    await cluster.operations.resume('child');
    await cluster.to(21);
    expect(cluster.story('child')).toEqual(['10 skipped', '20 succeeded']);
  });

  for (const writes of range(1, 12)) {
    scenario(`runs once though the parent's leader dies after write ${writes}`, async (cluster) => {
      const parent = job('parent', { cron: EVERY_10_SECONDS, failover: true, strategy: 'FIRST' });
      const [a] = await cluster.addMany(2, parent);
      await cluster.add(child);
      await cluster.to(9.5);
      a.writesToLive = writes;
      await cluster.to(25);
      expect([a.life.crashed, cluster.times('child')]).toEqual([true, [10, 20]]);
    });
  }

  scenario('can be linked and unlinked by an edit', async (cluster) => {
    await cluster.add([job('parent', { cron: EVERY_10_SECONDS }), job('child')]);
    await cluster.operations.update('child', { dependsOn: 'parent' });
    await cluster.to(15);
    await cluster.operations.update('child', { dependsOn: null });
    await cluster.to(35);
    expect([cluster.times('child'), (await cluster.operations.get('parent')).dependents]).toEqual([[10], []]);
  });

  const drifting = { fixedDelayMilliseconds: 5000, shardingTotalCount: 2 };

  scenario('cannot follow shards that each keep their own delay', async (cluster) => {
    await expect(cluster.add([job('parent', drifting), child])).rejects.toThrow('fixedDelayMilliseconds');
  });

  scenario('keeps its parent from being edited into such shards', async (cluster) => {
    await cluster.add([job('parent'), child]);
    await expect(cluster.operations.update('parent', drifting)).rejects.toThrow('fixedDelayMilliseconds');
  });

  scenario('that is gone from the code is sent no more requests than a queue may hold', async (cluster) => {
    await cluster.add(job('parent', { cron: EVERY_10_SECONDS }));
    await cluster.stop(await cluster.add(child));
    await cluster.to(11);
    const [request] = cluster.paths(/^\/child\/.*\/queue\/.+/);
    const { data } = cluster.store.get(request!)!;
    for (const copy of range(2, LIMITS.queuedRequests)) cluster.store.create(`${request}${copy}`, data, 'persistent');
    await cluster.to(31);
    expect(cluster.paths(/^\/child\/.*\/queue\/.+/).length).toBe(LIMITS.queuedRequests);
    await expect(cluster.operations.trigger('child')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  scenario('whose parent does not exist says so in the log', async (cluster) => {
    const a = await cluster.add([job('parent'), job('child', { dependsOn: 'praent' })]);
    expect(a.logs).toContainEqual(expect.stringMatching(/"praent"/));
  });
});

describe('a cycle', () => {
  const after = (name: string, parent: string) => job(name, { dependsOn: parent });

  scenario('in the code stops the boot, with its path', async (cluster) => {
    const jobs = [after('x', 'y'), after('y', 'z'), after('z', 'x')];
    await expect(cluster.add(jobs)).rejects.toThrow('x -> y -> z -> x');
    expect(await cluster.operations.list()).toEqual([]);
  });

  scenario('by an edit is refused, with its path', async (cluster) => {
    await cluster.add([job('x'), after('y', 'x')]);
    await expect(cluster.operations.update('x', { dependsOn: 'y' })).rejects.toThrow('x -> y -> x');
  });

  scenario('across two applications stops the boot of the second', async (cluster) => {
    await cluster.add(after('x', 'y'));
    await expect(cluster.add(after('y', 'x'))).rejects.toThrow('y -> x -> y');
  });

  scenario('by two concurrent edits does not run for ever', async (cluster) => {
    const [a, b] = await cluster.addMany(2, [job('x', {}, cluster.takes(1)), job('y', {}, cluster.takes(1))]);
    await Promise.allSettled([
      a.operations.update('x', { dependsOn: 'y' }),
      b.operations.update('y', { dependsOn: 'x' }),
    ]);
    await cluster.operations.trigger('x');
    await cluster.to(20);
    const runs = cluster.runs().length;
    for (const name of ['x', 'y']) await cluster.operations.update(name, { dependsOn: null });
    expect(runs).toBeLessThan(4);
  });
});
