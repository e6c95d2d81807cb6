import { describe, expect } from '@jest/globals';
import type { JobOptions, JobShardingStrategy } from 'nestjs-elasticjob';
import { EVERY_10_SECONDS, everySlot, job, range, scenario } from './cluster.js';

const sync = (options: JobOptions = {}) => job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 4, ...options });
const count = (places: string, name: string): number => places.split(name).length - 1;

describe('strategies', () => {
  // Java's hash of "sync" is odd, and leaves 1 when divided by 3.
  const fixed = { AVG_ALLOCATION: 'abca', ODEVITY: 'abca', ROUND_ROBIN: 'bcab', FIRST: 'aaaa', LAST: 'cccc' };
  for (const [strategy, places] of Object.entries(fixed)) {
    scenario(`${strategy} places four shards as ${places}`, async (cluster) => {
      await cluster.addMany(3, sync({ strategy }));
      await cluster.to(21);
      expect([cluster.placesAt(10), cluster.placesAt(20)]).toEqual([places, places]);
    });
  }

  scenario('SINGLE_SHARDING_BALANCE takes turns, for fire times and for triggers', async (cluster) => {
    const strategy = 'SINGLE_SHARDING_BALANCE';
    await cluster.addMany(3, [sync({ strategy, shardingTotalCount: 1 }), job('manual', { strategy })]);
    for (const time of range(11, 61, 10)) {
      await cluster.to(time);
      await cluster.fire('manual');
    }
    for (const name of ['sync', 'manual']) {
      const places = cluster.runs(name).map(({ on }) => on);
      expect(['abcabc', 'bcabca', 'cabcab']).toContain(places.join(''));
    }
  });

  scenario('RANDOM uses every instance, and runs each firing once', async (cluster) => {
    await cluster.addMany(3, sync({ strategy: 'RANDOM', shardingTotalCount: 1, cron: '* * * * * ?' }));
    await cluster.to(40.2);
    expect(cluster.times()).toEqual(range(1, 40));
    expect(new Set(cluster.runs().map(({ on }) => on)).size).toBe(3);
  });

  for (const strategy of ['CONSISTENT_HASH', 'BALANCED']) {
    scenario(`${strategy} moves shards only to a newcomer`, async (cluster) => {
      const declared = sync({ strategy, shardingTotalCount: 24 });
      await cluster.addMany(2, declared);
      await cluster.to(11);
      await cluster.add(declared);
      await cluster.to(21);
      const before = cluster.placesAt(10);
      expect(new Set([...cluster.placesAt(20)].filter((on, item) => on !== before[item]))).toEqual(new Set('c'));
    });
  }

  scenario('BALANCED spreads many small jobs by weight', async (cluster) => {
    const jobs = range(1, 24).map((index) => job(`job${index}`, { cron: EVERY_10_SECONDS, strategy: 'BALANCED' }));
    for (const weight of [1, 1, 2]) await cluster.add(jobs, { weight });
    await cluster.to(11);
    expect([...'abc'].map((name) => count(cluster.placesAt(10), name))).toEqual([6, 6, 12]);
  });

  scenario("an application's own strategy is followed", async (cluster) => {
    const own: JobShardingStrategy = { sharding: (all) => new Map([[all.at(-1)!.id, [3, 2, 1, 0]]]) };
    await cluster.addMany(2, sync({ strategy: 'OwnStrategy' }), { strategies: new Map([['OwnStrategy', own]]) });
    await cluster.to(11);
    expect(cluster.placesAt(10)).toBe('bbbb');
  });

  const faults: Record<string, (ids: string[]) => unknown> = {
    throws: () => JSON.parse('{') as unknown,
    'drops a shard': ([id]) => new Map([[id, [0, 1, 2]]]),
    'assigns one twice': ([id]) => new Map([[id, [0, 1, 2, 3, 3]]]),
    'invents a shard': ([id]) => new Map([[id, [0, 1, 2, 3, 4]]]),
    'invents an instance': () => new Map([['nobody', [0, 1, 2, 3]]]),
    'returns nothing': () => undefined,
    'returns a promise': ([id]) => Promise.resolve(new Map([[id, [0, 1, 2, 3]]])),
  };
  for (const [fault, sharding] of Object.entries(faults)) {
    scenario(`one that ${fault} is reported, and the average allocation stands in`, async (cluster) => {
      const faulty = { sharding: (all: { id: string }[]) => sharding(all.map(({ id }) => id)) };
      const strategies = new Map([['FaultyStrategy', faulty as unknown as JobShardingStrategy]]);
      await cluster.addMany(2, sync({ strategy: 'FaultyStrategy' }), { strategies });
      await cluster.to(11);
      expect(cluster.placesAt(10)).toBe('aabb');
      expect(cluster.problems('strategy-failed')).toContainEqual(expect.stringContaining('FaultyStrategy'));
    });
  }
});

describe('labels and zones', () => {
  scenario('required labels are required: without them the job waits, and says so', async (cluster) => {
    const declared = sync({ placement: { labels: { gpu: 'yes' } } });
    await cluster.add(declared);
    await cluster.to(25);
    expect([cluster.runs(), cluster.problems('unplaceable').length]).toEqual([[], 1]);
    await cluster.add(declared, { labels: { gpu: 'yes' } });
    await cluster.to(31);
    expect(cluster.slots()).toEqual(everySlot([20, 30], 4));
    expect(cluster.placesAt(30)).toBe('bbbb');
  });

  scenario('preferred zones fall back in order, and then to any', async (cluster) => {
    const declared = sync({ placement: { preferredZones: ['east', 'west'] } });
    await cluster.add(declared, { zone: 'north' });
    const preferred = [await cluster.add(declared, { zone: 'east' }), await cluster.add(declared, { zone: 'west' })];
    for (const instance of preferred) {
      await cluster.advance(11);
      await cluster.crash(instance);
    }
    await cluster.to(31);
    expect([10, 20, 30].map((time) => cluster.placesAt(time))).toEqual(['bbbb', 'cccc', 'aaaa']);
  });

  scenario('a canary gets its shard for as long as it lives', async (cluster) => {
    const declared = sync({
      placement: { labels: { track: 'stable' } },
      shardPlacements: [{ items: [3], labels: { track: 'canary' } }],
    });
    await cluster.add(declared, { labels: { track: 'stable' } });
    const canary = await cluster.add(declared, { labels: { track: 'canary' } });
    await cluster.to(11);
    await cluster.stop(canary);
    await cluster.to(21);
    expect([cluster.placesAt(10), cluster.placesAt(20)]).toEqual(['aaab', 'aaaa']);
  });
});

describe('a broadcast', () => {
  scenario('runs once on each live instance, with a count that follows the cluster', async (cluster) => {
    const declared = job('flush', { cron: EVERY_10_SECONDS, broadcast: true });
    const [a] = await cluster.addMany(2, declared);
    await cluster.to(15);
    await cluster.add(declared);
    await cluster.to(25);
    await cluster.crash(a);
    await cluster.to(31);
    expect(cluster.slots()).toEqual([...everySlot([10], 2), ...everySlot([20], 3), ...everySlot([30], 2)]);
    expect([10, 20, 30].map((time) => cluster.placesAt(time))).toEqual(['ab', 'abc', 'bc']);
  });

  scenario("ends though a member dies in it, and nobody runs that member's shard", async (cluster) => {
    const [, b] = await cluster.addMany(3, job('flush', { broadcast: true }, cluster.takes(3)));
    const trigger = await cluster.operations.trigger('flush');
    await cluster.to(2);
    await cluster.crash(b);
    const outcomes = await cluster.until(trigger.result());
    expect(outcomes.map(({ status }) => status)).toEqual(['succeeded', 'lost', 'succeeded']);
    expect(cluster.placesAt(0)).toBe('abc');
  });

  scenario('reaches every instance that stays, through a rolling deploy', async (cluster) => {
    const declared = job('flush', { cron: '* * * * * ?', broadcast: true, misfire: false }, cluster.takes(0.3));
    const [, ...others] = await cluster.addMany(3, declared);
    await cluster.to(1.9);
    await cluster.deploy(await cluster.deploy(others, declared), declared);
    await cluster.to(10.9);
    expect(cluster.runs().flatMap(({ on, time }) => (on === 'a' ? [time] : []))).toEqual(range(1, 10));
    for (const time of range(1, 10)) expect(new Set(cluster.placesAt(time)).size).toBe(cluster.placesAt(time).length);
  });

  scenario('reaches only the new instances after a restart of everything', async (cluster) => {
    const declared = job('flush', { cron: EVERY_10_SECONDS, broadcast: true });
    await cluster.stop(...(await cluster.addMany(3, declared)));
    await cluster.to(25);
    await cluster.addMany(2, declared);
    await cluster.to(31);
    expect(cluster.placesAt(30)).toBe('de');
  });
});

describe('capacity', () => {
  scenario('limits the runs of an instance, higher priorities first', async (cluster) => {
    const jobs = [0, 5, 1].map((priority) =>
      job(`p${priority}`, { cron: EVERY_10_SECONDS, shardingTotalCount: 2, priority }, cluster.takes(1)),
    );
    await cluster.add(jobs, { maxConcurrentShards: 2 });
    await cluster.to(15);
    const starts = cluster.runs().map(({ context, start }) => `${context.jobName} ${start}`);
    expect(starts).toEqual(['p5 10', 'p5 10', 'p1 11', 'p1 11', 'p0 12', 'p0 12']);
  });

  const waiting = job('waiting', { cron: '10 0 * * * ?', misfire: false, misfireWindowMilliseconds: 1000 });

  scenario('waiting for it is never a misfire', async (cluster) => {
    await cluster.add([waiting, job('hog', {}, cluster.takes(200))], { maxConcurrentShards: 1 });
    await cluster.fire('hog');
    await cluster.advance(1);
    expect(cluster.runs('waiting')).toMatchObject([{ start: 200, context: { source: 'NORMAL_TRIGGER' } }]);
  });

  for (const ending of ['stop', 'crash'] as const) {
    scenario(`nor is it when the instance's ${ending} ends the wait`, async (cluster) => {
      const first = { ...waiting, settings: { ...waiting.settings, strategy: 'FIRST' } };
      const a = await cluster.add([first, job('hog', {}, cluster.takes(200))], { maxConcurrentShards: 1 });
      await cluster.add(first);
      await cluster.operations.trigger('hog');
      await cluster.to(150);
      await cluster[ending](a);
      expect(cluster.runs('waiting')).toMatchObject([{ on: 'b', start: 150 }]);
    });
  }
});
