import { describe, expect } from '@jest/globals';
import { type Cluster, DAY, EVERY_10_SECONDS, everySlot, HOUR, job, range, scenario, secondOf } from './cluster.js';

/** Lives through a few seconds around each of these times, and steps over the rest. */
async function visit(cluster: Cluster, times: number[]): Promise<void> {
  for (const time of times) {
    cluster.stepTo(time - 2);
    await cluster.advance(4);
  }
}

describe('clocks', () => {
  const sync = job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 3 });

  for (const days of [1, -1]) {
    scenario(`an instance that is ${days} day off takes no work until that is corrected`, async (cluster) => {
      const a = await cluster.add(sync, { skew: days * DAY * 1000 });
      await cluster.addMany(2, sync);
      await cluster.to(21);
      a.skew = 0;
      await cluster.to(31);
      expect(cluster.slots()).toEqual(everySlot([10, 20, 30], 3));
      expect([cluster.placesAt(20), cluster.placesAt(30)]).toEqual(['bcb', 'abc']);
      expect(cluster.problems('clock-skew')).toHaveLength(1);
    });

    scenario(`a clock that steps by ${days} day just before a fire time loses and repeats nothing`, async (cluster) => {
      const [a] = await cluster.addMany(3, sync);
      await cluster.to(19.9);
      a.skew = days * DAY * 1000;
      await cluster.to(41);
      expect(cluster.slots()).toEqual(everySlot([10, 20, 30, 40], 3));
      expect(cluster.placesAt(40)).not.toContain('a');
    });
  }

  scenario("a lone instance a day ahead does not use up tomorrow's run", async (cluster) => {
    const daily = job('daily', { cron: '10 0 0 * * ?' });
    const a = await cluster.add(daily, { skew: DAY * 1000 });
    await cluster.to(20);
    expect(cluster.runs()).toEqual([]);
    await cluster.deploy([a], daily);
    await visit(cluster, [DAY + 10]);
    expect(cluster.times()).toEqual([10, DAY + 10]);
  });

  scenario('when most instances disagree with the server alike, they go on', async (cluster) => {
    await cluster.addMany(3, sync, { skew: HOUR * 1000 });
    await cluster.to(31);
    expect(cluster.slots().slice(-9)).toEqual(everySlot([HOUR + 10, HOUR + 20, HOUR + 30], 3));
  });

  scenario('maxTimeDiffSeconds keeps a slightly wrong clock out of that job only', async (cluster) => {
    const jobs = [sync, job('strict', { cron: EVERY_10_SECONDS, shardingTotalCount: 3, maxTimeDiffSeconds: 1 })];
    await cluster.addMany(2, jobs);
    await cluster.add(jobs, { skew: -3000 });
    await cluster.to(15);
    expect([cluster.placesAt(10, 'sync'), cluster.placesAt(10, 'strict')]).toEqual(['abc', 'aba']);
  });

  scenario('all clocks stepped back repeat no firing', async (cluster) => {
    await cluster.addMany(2, sync);
    await cluster.to(35);
    cluster.stepTo(5);
    await cluster.to(51);
    expect(cluster.slots()).toEqual(everySlot(range(10, 50, 10), 3));
  });

  scenario('all clocks stepped forward misfire the times between', async (cluster) => {
    await cluster.addMany(2, sync);
    await cluster.to(15);
    cluster.stepTo(HOUR + 5);
    await cluster.to(HOUR + 11);
    const story = cluster.story('sync', 0);
    expect(story).toEqual(['10 succeeded', `20-${HOUR - 10} missed`, `${HOUR} succeeded`, `${HOUR + 10} succeeded`]);
  });
});

describe('schedules', () => {
  scenario('a yearly job runs neither at boot nor twice', async (cluster) => {
    await cluster.to(1);
    const a = await cluster.add(job('yearly', { cron: '0 0 0 1 1 ?' }));
    expect(a.logs).toContainEqual(expect.stringContaining('2031-01-01T00:00:00.000Z'));
    await cluster.advance(60);
    await visit(cluster, [25 * DAY, 365 * DAY, 365 * DAY, 366 * DAY]);
    expect(cluster.runs()).toMatchObject([{ time: 365 * DAY, start: 365 * DAY }]);
  });

  const changes = [
    ['an hour is skipped', '2030-03-31T00:00Z', '2030-03-31T01:00Z'],
    ['an hour repeats', '2030-10-26T23:00Z', '2030-10-27T00:30Z'],
  ] as const;
  for (const [change, from, expected] of changes) {
    scenario(`when ${change}, a daily job runs once and a frequent one keeps its pace`, async (cluster) => {
      cluster.stepTo(secondOf(from) - 10);
      const timeZone = 'Europe/Berlin';
      await cluster.add([
        job('daily', { cron: '0 30 2 * * ?', timeZone }),
        job('frequent', { cron: '0 0/30 * * * ?', timeZone }),
      ]);
      const times = range(secondOf(from), secondOf(from) + 4 * HOUR, HOUR / 2);
      await visit(cluster, times);
      expect(cluster.times('daily')).toEqual([secondOf(expected)]);
      expect(cluster.times('frequent')).toEqual(times);
    });
  }

  scenario('a pause period across midnight skips scheduled runs, and not triggers', async (cluster) => {
    cluster.stepTo(14 * HOUR);
    const pausePeriods = [{ times: '23:00-01:00' }];
    await cluster.add(job('sync', { cron: '0 30 * * * ?', timeZone: 'Asia/Shanghai', pausePeriods }));
    await visit(cluster, [14.5 * HOUR, 15.5 * HOUR]);
    expect(await cluster.fire('sync')).toMatchObject([{ status: 'succeeded' }]);
    await visit(cluster, [16.5 * HOUR, 17.5 * HOUR]);
    const scheduled = cluster.outcomes().filter(({ source }) => source !== 'MANUAL');
    expect(scheduled.map(({ status, reason }) => reason ?? status)).toEqual([
      'succeeded',
      'pause period',
      'pause period',
      'succeeded',
    ]);
  });

  scenario('a fixed rate keeps its beat through a deploy', async (cluster) => {
    const declared = job('sync', { fixedRateMilliseconds: 7500 }, cluster.takes(2));
    const a = await cluster.add(declared);
    await cluster.to(16);
    await cluster.deploy([a], declared);
    await cluster.to(31);
    expect(cluster.runs().map(({ start }) => start)).toEqual([7.5, 15, 22.5, 30]);
  });

  scenario('a fixed delay counts from the end of each run, through a deploy and a pause', async (cluster) => {
    const declared = job('sync', { fixedDelayMilliseconds: 5000 }, cluster.takes(2));
    const a = await cluster.add(declared);
    await cluster.to(8);
    await cluster.deploy([a], declared);
    await cluster.to(25);
    const runs = cluster.runs();
    expect(runs.slice(1).map(({ start }, index) => start - runs[index]!.end!)).toEqual([5, 5, 5]);
    await cluster.operations.pause('sync');
    await cluster.to(60);
    expect(cluster.runs()).toHaveLength(4);
    await cluster.operations.resume('sync');
    await cluster.to(66);
    expect(cluster.runs()).toHaveLength(5);
  });

  scenario('jitter delays every firing alike, on any instance', async (cluster) => {
    const declared = job('sync', { cron: EVERY_10_SECONDS, jitterMilliseconds: 9000, misfire: false });
    const a = await cluster.add(declared);
    await cluster.to(20);
    await cluster.deploy([a], declared);
    await cluster.to(39.9);
    expect(cluster.times()).toEqual([10, 20, 30]);
    const delays = new Set(cluster.runs().map(({ start, time }) => Math.round((start - time) * 1000)));
    expect(delays.size).toBe(1);
    expect([...delays][0]).toBeGreaterThan(0);
  });
});
