import { describe, expect } from '@jest/globals';
import { type Cluster, EVERY_10_SECONDS, EVERY_SECOND, everySlot, job, MINUTE, range, scenario } from './cluster.js';

function expectLayoutsApart(cluster: Cluster): void {
  const runs = cluster.runs();
  const overlapping = runs.filter((run) =>
    runs.some(
      (other) =>
        other.context.shardingTotalCount !== run.context.shardingTotalCount &&
        other.start < (run.end ?? Infinity) &&
        run.start < (other.end ?? Infinity),
    ),
  );
  expect(overlapping.map(({ time, item }) => `${time}:${item}`)).toEqual([]);
}

describe('a change of layout', () => {
  scenario('from 4 to 8 to 2 shards under load covers every firing exactly once', async (cluster) => {
    const uneven = cluster.takes(({ shardingItem }) => 0.2 + shardingItem / 10);
    await cluster.addMany(3, job('sync', { cron: EVERY_SECOND, shardingTotalCount: 4, misfire: false }, uneven));
    await cluster.to(5.3);
    await cluster.operations.update('sync', { shardingTotalCount: 8 });
    await cluster.to(10.9);
    await cluster.operations.update('sync', { shardingTotalCount: 2 });
    await cluster.to(20.9);
    expect(cluster.slots()).toEqual([
      ...everySlot(range(1, 5), 4),
      ...everySlot(range(6, 11), 8),
      ...everySlot(range(12, 20), 2),
    ]);
    expectLayoutsApart(cluster);
  });

  scenario('by a deploy gives each firing one set of item parameters', async (cluster) => {
    const declared = (parameters: string[]) =>
      job(
        'sync',
        { cron: EVERY_SECOND, shardingTotalCount: 2, shardingItemParameters: parameters },
        cluster.takes(0.6),
      );
    const old = await cluster.addMany(2, declared(['A', 'B']));
    await cluster.to(2.5);
    await cluster.deploy(old, declared(['X', 'Y']));
    await cluster.to(10.9);
    const of = (item: number) => cluster.runs('sync', item).map(({ context }) => context.shardingParameter);
    const firings = of(0).map((parameter, index) => parameter + of(1)[index]!);
    expect(firings.join(' ')).toMatch(/^(AB )+(XY ?)+$/);
    expect(firings).toHaveLength(10);
  });

  scenario('gives a shard that returns a token above all earlier ones, and no old firings', async (cluster) => {
    await cluster.add(job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2, misfire: 'all' }));
    await cluster.to(11);
    await cluster.operations.update('sync', { shardingTotalCount: 1 });
    await cluster.to(35);
    await cluster.operations.update('sync', { shardingTotalCount: 2 });
    await cluster.to(41);
    expect(cluster.times('sync', 1)).toEqual([10, 40]);
    const tokens = (wanted: (time: number) => boolean) =>
      cluster.runs().flatMap(({ time, context }) => (wanted(time) ? [context.fencingToken] : []));
    expect(Math.min(...tokens((time) => time === 40))).toBeGreaterThan(Math.max(...tokens((time) => time < 40)));
  });

  scenario('serves a trigger made before it under the old layout, and one after under the new', async (cluster) => {
    await cluster.addMany(2, job('sync', { shardingTotalCount: 2 }, cluster.takes(3)));
    await cluster.to(1);
    const triggers = [await cluster.operations.trigger('sync'), await cluster.operations.trigger('sync')];
    await cluster.operations.update('sync', { shardingTotalCount: 3 });
    triggers.push(await cluster.operations.trigger('sync'), await cluster.operations.trigger('sync', { items: [2] }));
    const results = await cluster.until(Promise.all(triggers.map((trigger) => trigger.result())));
    expect(results.map((outcomes) => outcomes.map(({ shardingTotalCount }) => shardingTotalCount))).toEqual([
      [2, 2],
      [2, 2],
      [3, 3, 3],
      [3],
    ]);
    expect(results.flat().every(({ status }) => status === 'succeeded')).toBe(true);
    expectLayoutsApart(cluster);
  });

  scenario('is postponed at its deadline by a long run, and applies when that is over', async (cluster) => {
    const slow = cluster.takes(({ shardingItem, fencingToken }) =>
      shardingItem === 0 && fencingToken === cluster.runs('sync', 0)[0]!.context.fencingToken ? 95 : 0,
    );
    await cluster.addMany(2, job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 }, slow));
    await cluster.to(11);
    await cluster.operations.update('sync', { shardingTotalCount: 3 });
    await cluster.to(65);
    expect(cluster.problems('layout-postponed')).toEqual([expect.stringContaining('shard 0')]);
    expect(cluster.times('sync', 1)).toEqual(range(10, 60, 10));
    expect((await cluster.operations.get('sync')).layoutChanging).toBe(true);
    await cluster.to(125);
    expect(cluster.slots().slice(-6)).toEqual(everySlot([110, 120], 3));
    expect((await cluster.operations.get('sync')).layoutChanging).toBe(false);
    expectLayoutsApart(cluster);
  });

  scenario('applies in the end to a job whose runs are long and follow each other without a gap', async (cluster) => {
    await cluster.addMany(2, job('sync', { cron: '0 * * * * ?', shardingTotalCount: 2 }, cluster.takes(90)));
    await cluster.to(70);
    await cluster.operations.update('sync', { shardingTotalCount: 4 });
    await cluster.to(15 * MINUTE);
    expect(cluster.runs().at(-1)!.context.shardingTotalCount).toBe(4);
    expectLayoutsApart(cluster);
  });

  scenario('applies to a paused job, and one that is taken back changes nothing', async (cluster) => {
    await cluster.add(job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 }, cluster.takes(5)));
    await cluster.to(11);
    await cluster.operations.update('sync', { shardingTotalCount: 5 });
    await cluster.to(12);
    await cluster.operations.update('sync', { shardingTotalCount: 2 });
    await cluster.to(21);
    await cluster.operations.pause('sync');
    await cluster.to(35);
    await cluster.operations.update('sync', { shardingTotalCount: 3 });
    await cluster.to(45);
    await cluster.operations.resume('sync');
    await cluster.to(51);
    expect(cluster.slots()).toEqual([...everySlot([10, 20], 2), ...everySlot([50], 3)]);
  });

  scenario('by a deploy lets a resumable run finish under the layout that it began with', async (cluster) => {
    const declared = (shardingTotalCount: number) =>
      job('import', { cron: '10 0 * * * ?', shardingTotalCount, resumable: true }, ({ signal, source }) =>
        cluster.sleep(source === 'NORMAL_TRIGGER' ? 0 : 100, signal),
      );
    const old = await cluster.addMany(2, declared(2));
    await cluster.to(20);
    const trigger = await cluster.operations.trigger('import');
    await cluster.deploy(await cluster.deploy(old, declared(4)), declared(4));
    const finished = { status: 'succeeded', shardingTotalCount: 2 };
    expect(await cluster.until(trigger.result())).toMatchObject([finished, finished]);
    await cluster.advance(1);
    expect(await cluster.fire('import')).toHaveLength(4);
    expectLayoutsApart(cluster);
  });

  const schedules = [{ cron: EVERY_10_SECONDS, jitterMilliseconds: 9000 }, { fixedDelayMilliseconds: 4000 }];
  for (const schedule of schedules) {
    scenario(`goes through with ${JSON.stringify(schedule)}, also between a fire time and its run`, async (cluster) => {
      const uneven = cluster.takes(({ shardingItem }) => (shardingItem + 1) / 2);
      await cluster.addMany(2, job('sync', { ...schedule, shardingTotalCount: 2, misfire: false }, uneven));
      await cluster.to(20.1);
      await cluster.operations.update('sync', { shardingTotalCount: 3 });
      await cluster.to(45);
      expect(cluster.runs('sync', 2).length).toBeGreaterThan(0);
      expect(cluster.outcomes().filter(({ status }) => status !== 'succeeded')).toEqual([]);
      expectLayoutsApart(cluster);
    });
  }

  scenario('made while every instance is down applies when one returns', async (cluster) => {
    const declared = job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 });
    const a = await cluster.add(declared);
    await cluster.to(11);
    await cluster.stop(a);
    await cluster.operations.update('sync', { shardingTotalCount: 3 });
    await cluster.to(125);
    await cluster.add(declared);
    await cluster.to(131);
    expect(cluster.slots()).toEqual([...everySlot([10], 2), ...everySlot([120, 130], 3)]);
    expect(cluster.problems('layout-postponed')).toEqual([]);
  });
});
