import { describe, expect } from '@jest/globals';
import type { JobOptions } from 'nestjs-elasticjob';
import { DAY, EVERY_10_SECONDS, EVERY_SECOND, everySlot, HOUR, job, range, scenario } from './cluster.js';

const sync = (options: JobOptions = {}) => job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 4, ...options });

describe('scaling', () => {
  scenario('an instance that stops while a slow registry confirms its claims loses no slot', async (cluster) => {
    const [a] = await cluster.addMany(2, sync());
    await cluster.to(9);
    a.replyDelay = 4000;
    await cluster.to(10.5);
    await cluster.stop(a);
    await cluster.to(25);
    expect(cluster.slots()).toEqual(everySlot([10, 20], 4));
    expect(cluster.outcomes().map(({ status }) => status)).toEqual(Array(8).fill('succeeded'));
  });

  scenario('shards follow the instances as they join and leave', async (cluster) => {
    const [, b] = await cluster.addMany(3, sync());
    await cluster.to(15);
    await cluster.add(sync());
    await cluster.to(25);
    await cluster.stop(b);
    await cluster.to(35);
    expect([10, 20, 30].map((time) => cluster.placesAt(time))).toEqual(['abca', 'abcd', 'acda']);
  });

  for (const offset of [-0.001, 0, 0.001]) {
    scenario(`a join or a leave ${offset} s from a fire time runs each shard once`, async (cluster) => {
      const declared = job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 4, misfire: false }, cluster.takes(1));
      const [a] = await cluster.addMany(2, declared);
      cluster.clock.after((10 + offset) * 1000, () => void cluster.operations.pauseInstance(a.id));
      await cluster.to(20 + offset);
      await cluster.add(declared);
      cluster.clock.after(10_000, () => void cluster.instances[2]!.engine.stop());
      await cluster.to(45);
      expect(cluster.slots()).toEqual(everySlot([10, 20, 30, 40], 4));
      expect(cluster.outcomes().map(({ status }) => status)).toEqual(Array(16).fill('succeeded'));
    });
  }

  scenario('while one shard runs long, the others move to a newcomer and keep firing', async (cluster) => {
    const slow = cluster.takes(({ shardingItem }) => (shardingItem === 3 ? HOUR : 0));
    const declared = job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 4 }, slow);
    await cluster.add(declared);
    await cluster.to(15);
    await cluster.add(declared);
    await cluster.to(35);
    expect([10, 20, 30].map((time) => cluster.placesAt(time))).toEqual(['aaaa', 'aab', 'aab']);
    expect(cluster.runs().every(({ start, time }) => start === time)).toBe(true);
  });

  scenario('spare instances idle, and take over when needed', async (cluster) => {
    const instances = await cluster.addMany(3, sync({ shardingTotalCount: 1 }));
    await cluster.to(25);
    const first = cluster.placesAt(10);
    expect(cluster.placesAt(20)).toBe(first);
    await cluster.crash(instances.find(({ name }) => name === first)!);
    await cluster.to(35);
    expect(cluster.times()).toEqual([10, 20, 30]);
    expect(cluster.placesAt(30)).not.toBe(first);
  });

  scenario('thirty one-shard jobs spread over all instances', async (cluster) => {
    const jobs = range(1, 30).map((index) => job(`job${index}`, { cron: EVERY_10_SECONDS }));
    await cluster.addMany(3, jobs);
    await cluster.to(11);
    expect(cluster.runs()).toHaveLength(30);
    expect(new Set(cluster.placesAt(10)).size).toBe(3);
  });
});

describe('deploying', () => {
  scenario('a daily job that has run does not run again after a deploy', async (cluster) => {
    const daily = sync({ cron: '0 1 0 * * ?' });
    const old = await cluster.addMany(2, daily);
    await cluster.to(120);
    await cluster.stop(...(await cluster.deploy(old, daily)));
    await cluster.add(daily);
    await cluster.advance(120);
    expect(cluster.slots()).toEqual(everySlot([60], 4));
  });

  scenario('rolling restarts under a one-second cron lose and repeat nothing', async (cluster) => {
    const declared = job('sync', { cron: EVERY_SECOND, shardingTotalCount: 6, misfire: false }, cluster.takes(0.7));
    let instances = [...(await cluster.addMany(3, declared))];
    for (let round = 0; round < 4; round++) instances = await cluster.deploy(instances, declared);
    await cluster.to(30.9);
    expect(cluster.slots()).toEqual(everySlot(range(1, 30), 6));
  });

  scenario('a stopping instance gives up idle shards at once and finishes its run', async (cluster) => {
    const slow = cluster.takes(({ shardingItem }) => (shardingItem === 0 ? 15 : 0));
    const [a] = await cluster.addMany(2, job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 4 }, slow));
    await cluster.to(11);
    await cluster.stop(a);
    expect(cluster.now).toBeCloseTo(25, 0);
    expect(cluster.story('sync', 0)).toEqual(['10 succeeded']);
    expect(cluster.runs('sync', 1)[1]).toMatchObject({ on: 'b', start: 20 });
  });

  scenario('a run that outlasts the grace period is aborted and recorded lost', async (cluster) => {
    const a = await cluster.add(job('sync', { cron: EVERY_10_SECONDS }, cluster.takes(HOUR)));
    await cluster.to(11);
    await cluster.stop(a);
    expect(cluster.runs()).toMatchObject([{ end: 36 }]);
    expect(cluster.runs()[0]!.context.signal.reason?.kind).toBe('shutdown');
    expect(cluster.story()).toEqual(['10 lost']);
  });

  scenario('with failover, such a run starts again elsewhere', async (cluster) => {
    const declared = job('sync', { failover: true }, cluster.takes(30));
    const a = await cluster.add(declared);
    const trigger = await cluster.operations.trigger('sync');
    await cluster.deploy([a], declared);
    expect(await cluster.until(trigger.result())).toMatchObject([{ status: 'succeeded', source: 'FAILOVER' }]);
  });

  scenario('an instance can be stopped at any moment of its start', async (cluster) => {
    for (const turns of range(0, 300, 5)) {
      const started = cluster.add(sync());
      for (let turn = 0; turn < turns; turn++) await Promise.resolve();
      await cluster.stop(cluster.instances.at(-1)!);
      await started.catch((error: unknown) => expect(error).toMatchObject({ code: 'REGISTRY_UNAVAILABLE' }));
    }
    await cluster.add(sync());
    await cluster.to(11);
    expect(cluster.slots()).toEqual(everySlot([10], 4));
  });

  scenario('a handler that never returns does not hold up shutdown', async (cluster) => {
    const a = await cluster.add(job('sync', { cron: EVERY_10_SECONDS }, () => new Promise(() => undefined)));
    await cluster.to(11);
    await cluster.stop(a);
    expect(cluster.now).toBeLessThan(45);
    expect(a.logs.at(-1)).toContain('sync shard 0');
  });

  scenario('each job runs only where it is declared', async (cluster) => {
    const named = (name: string) => job(name, { cron: EVERY_10_SECONDS, shardingTotalCount: 2 });
    await cluster.add([named('old'), named('both')]);
    await cluster.add([named('both'), named('new')]);
    await cluster.to(11);
    expect(['old', 'both', 'new'].map((name) => cluster.placesAt(10, name))).toEqual(['aa', 'ab', 'bb']);
  });

  scenario('an instance of another environment, or of none, is refused', async (cluster) => {
    await cluster.add(sync(), { environment: 'production' });
    await expect(cluster.add(sync(), { environment: 'staging' })).rejects.toThrow(/production.*staging/);
    await expect(cluster.add(sync())).rejects.toThrow(/production.*no environment/);
    await cluster.to(11);
    expect(cluster.placesAt(10)).toBe('aaaa');
  });

  scenario('two hundred deploys with new addresses do not grow the tree', async (cluster) => {
    let instances = [await cluster.add(sync())];
    const sizes: number[] = [];
    for (const round of range(1, 200)) {
      instances = await cluster.deploy(instances, sync(), { ip: `10.0.1.${round}` });
      if (round % 100 > 0 && round !== 20) continue;
      await cluster.advance(5);
      sizes.push(cluster.paths().length);
    }
    expect(sizes).toEqual([sizes[0], sizes[0], sizes[0]]);
    expect(cluster.slots()).toEqual(everySlot(range(10, cluster.now, 10), 4));
  });

  scenario('replicas in different zones fire once, in the zone of the first', async (cluster) => {
    const daily = job('daily', { cron: '0 0 9 * * ?' });
    const a = await cluster.add(daily, { timeZone: 'Asia/Shanghai' });
    await cluster.add(daily, { timeZone: 'UTC' });
    await cluster.stop(a);
    for (const time of [HOUR, 9 * HOUR, DAY + HOUR]) {
      cluster.stepTo(time - 2);
      await cluster.advance(4);
    }
    expect(cluster.times()).toEqual([HOUR, DAY + HOUR]);
  });

  scenario('with the schedule off, only triggers run', async (cluster) => {
    await cluster.add(job('sync', { cron: EVERY_10_SECONDS, misfire: 'replace' }, cluster.takes(8)), {
      schedule: false,
    });
    await cluster.to(25);
    await cluster.fire('sync');
    await cluster.to(50);
    expect(cluster.story()).toEqual(['25 succeeded']);
  });
});

describe('the code and the stored settings', () => {
  const settings = { cron: EVERY_10_SECONDS, jobParameter: 'first', description: 'first' };
  const cases: [boolean | undefined, object][] = [
    [undefined, { jobParameter: 'edited', description: 'second', priority: 2 }],
    [true, { jobParameter: 'first', description: 'second', priority: 2 }],
    [false, { jobParameter: 'edited', description: 'edited', priority: 0 }],
  ];
  for (const [overwrite, expected] of cases) {
    scenario(`overwrite ${overwrite} gives ${JSON.stringify(expected)} and keeps a pause`, async (cluster) => {
      const old = await cluster.addMany(2, job('sync', { ...settings, overwrite }));
      await cluster.operations.update('sync', { jobParameter: 'edited', description: 'edited' });
      await cluster.operations.pause('sync');
      await cluster.deploy(old, job('sync', { ...settings, overwrite, description: 'second', priority: 2 }));
      await cluster.to(25);
      expect(await cluster.operations.get('sync')).toMatchObject({ paused: true, settings: expected });
      expect(cluster.runs()).toEqual([]);
    });
  }

  scenario('a new cron applies once, when the last old instance leaves, and a rollback undoes it', async (cluster) => {
    const [before, after] = [sync(), sync({ cron: '5/10 * * * * ?' })];
    const [a, b] = await cluster.addMany(2, before);
    const { revision } = await cluster.operations.get('sync');
    const first = await cluster.deploy([a], after);
    await cluster.to(21);
    expect(await cluster.operations.get('sync')).toMatchObject({
      revision,
      waitingDeclaration: { settings: { cron: '5/10 * * * * ?' } },
    });
    const second = await cluster.deploy([b], after);
    await cluster.to(36);
    await cluster.deploy([...first, ...second], before);
    await cluster.to(51);
    expect(cluster.slots()).toEqual(everySlot([10, 20, 25, 35, 40, 50], 4));
    expect((await cluster.operations.get('sync')).revision).toBe(revision + 2);
  });

  scenario('an old instance that loses its session in a deploy does not undo an edit', async (cluster) => {
    const a = await cluster.add(job('sync', { ...settings }));
    await cluster.operations.update('sync', { description: 'edited' });
    await cluster.add(job('sync', { ...settings, priority: 2 }));
    a.registry.latestSession!.expire();
    await cluster.to(11);
    expect((await cluster.operations.get('sync')).settings).toMatchObject({ description: 'edited', priority: 0 });
    expect(cluster.times()).toEqual([10]);
  });

  scenario('a canary that is withdrawn never changes the settings', async (cluster) => {
    await cluster.add(sync());
    const canary = await cluster.add(sync({ shardingTotalCount: 8 }));
    await cluster.to(15);
    await cluster.stop(canary);
    await cluster.to(25);
    expect(cluster.slots()).toEqual(everySlot([10, 20], 4));
  });

  scenario('a job paused before a deploy resumes with no burst of old firings', async (cluster) => {
    const declared = sync({ misfire: 'all' });
    const old = await cluster.addMany(2, declared);
    await cluster.to(11);
    await cluster.operations.pause('sync');
    await cluster.stop(...old);
    await cluster.to(95);
    await cluster.addMany(2, declared);
    await cluster.to(115);
    await cluster.operations.resume('sync');
    await cluster.to(125);
    expect(cluster.slots()).toEqual(everySlot([10, 120], 4));
  });
});
