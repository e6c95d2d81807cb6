import { describe, expect } from '@jest/globals';
import type { JobOptions } from 'nestjs-elasticjob';
import { type Cluster, dateAt, DAY, EVERY_10_SECONDS, everySlot, job, range, scenario } from './cluster.js';

/** Its first run takes 35 seconds, and the others none. */
const slowAtFirst = (cluster: Cluster, options: JobOptions) =>
  job(
    'sync',
    { cron: EVERY_10_SECONDS, ...options },
    cluster.takes(({ scheduledTime }) => (+scheduledTime === +dateAt(10) ? 35 : 0)),
  );

const policies: [JobOptions, string[]][] = [
  [{ misfire: true }, ['20-30 missed', '40 succeeded']],
  [{ misfire: false }, ['20-30 missed', '40 missed']],
  [{ misfire: 'all' }, ['20 succeeded', '30 succeeded', '40 succeeded']],
  [{ misfire: 'all', misfireWindowMilliseconds: 20_000 }, ['20 missed', '30 succeeded', '40 succeeded']],
  [{ misfire: true, misfireWindowMilliseconds: 2000 }, ['20-30 missed', '40 missed']],
];

describe.each(policies)('with %j', (options, middle) => {
  const story = ['10 succeeded', ...middle, '50 succeeded'];
  const expectStory = (cluster: Cluster): void => {
    expect(cluster.story()).toEqual(story);
    const caughtUp = cluster.runs().slice(1, -1);
    expect(caughtUp.filter(({ context }) => context.source !== 'MISFIRE')).toEqual([]);
  };

  scenario(`times that pass in a run end as ${middle.join(', ')}`, async (cluster) => {
    await cluster.add(slowAtFirst(cluster, options));
    await cluster.to(51);
    expectStory(cluster);
  });

  scenario('the same holds when the shard is handed over in that run', async (cluster) => {
    const a = await cluster.add(slowAtFirst(cluster, options), { shutdownGraceMilliseconds: 60_000 });
    await cluster.to(12);
    await cluster.deploy([a], slowAtFirst(cluster, options));
    await cluster.to(51);
    expectStory(cluster);
  });

  for (const ending of ['stop', 'crash'] as const) {
    scenario(`the same holds across a ${ending} of the whole cluster`, async (cluster) => {
      const declared = job('sync', { cron: EVERY_10_SECONDS, ...options });
      const old = await cluster.addMany(2, declared);
      await cluster.to(12);
      await cluster[ending](...old);
      await cluster.to(45);
      await cluster.addMany(2, declared);
      await cluster.to(51);
      expectStory(cluster);
    });
  }
});

describe('misfires', () => {
  scenario('a time that passes while the instances set up a new job is only late', async (cluster) => {
    const hook = { doBeforeJobExecutedAtLastStarted() {}, doAfterJobExecutedAtLastCompleted() {} };
    const a = await cluster.add([], { handlers: [job('report', {}, undefined, { onceListeners: [hook] })] });
    a.replyDelay = 500;
    await cluster.to(9);
    await cluster.operations.upsert('tenant', { handler: 'report', cron: EVERY_10_SECONDS, misfire: false });
    await cluster.to(19);
    expect(cluster.story()).toEqual(['10 succeeded']);
  });

  scenario('a trigger keeps its turn when a busy shard moves to a newcomer', async (cluster) => {
    const declared = job('sync', { cron: EVERY_10_SECONDS, strategy: 'LAST' }, cluster.takes(25));
    await cluster.add(declared);
    await cluster.to(12);
    await cluster.operations.trigger('sync');
    await cluster.add(declared);
    await cluster.to(36);
    expect(cluster.runs().map(({ on, context }) => `${on} ${context.source}`)).toEqual([
      'a NORMAL_TRIGGER',
      'b MANUAL',
    ]);
  });

  scenario('a time that passes while a slow registry confirms the claim before it is only late', async (cluster) => {
    const a = await cluster.add(job('sync', { cron: EVERY_10_SECONDS, misfire: false }));
    await cluster.to(9);
    a.replyDelay = 25_000;
    await cluster.to(34);
    a.replyDelay = 0;
    await cluster.to(41);
    expect(cluster.story()).toEqual([10, 20, 30, 40].map((time) => `${time} succeeded`));
    expect(cluster.runs().map(({ start }) => start)).toEqual([35, 35, 35, 40]);
  });

  scenario('replace aborts the run at the next fire time, and starts that once it has returned', async (cluster) => {
    await cluster.add(
      job('sync', { cron: EVERY_10_SECONDS, misfire: 'replace' }, async ({ signal }) => {
        await cluster.sleep(60, signal);
        await cluster.sleep(1);
      }),
    );
    await cluster.to(32);
    expect(cluster.runs()).toMatchObject([
      { time: 10, end: 21 },
      { time: 20, start: 21, end: 31 },
      { time: 30, start: 31 },
    ]);
    expect(cluster.runs()[0]!.context.signal.reason?.kind).toBe('replaced');
    expect(cluster.story()).toEqual(['10 cancelled', '20 cancelled']);
  });

  scenario('replace leaves the run alone while the job is paused', async (cluster) => {
    await cluster.add(slowAtFirst(cluster, { misfire: 'replace' }));
    await cluster.to(12);
    await cluster.operations.pause('sync');
    await cluster.to(46);
    expect(cluster.story()).toEqual(['10 succeeded', '20-40 skipped']);
  });

  scenario('a time that passes while a dead instance still has its session is late, and runs', async (cluster) => {
    const [a] = await cluster.addMany(
      2,
      job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2, misfire: false }),
    );
    await cluster.to(15);
    // The host is gone, but the server finds out only later.
    const session = a.registry.latestSession!;
    a.registry.latestSession = undefined;
    await cluster.crash(a);
    await cluster.to(25);
    session.expire();
    await cluster.to(31);
    expect(cluster.slots()).toEqual(everySlot([10, 20, 30], 2));
    expect(cluster.runs('sync', 0)[1]).toMatchObject({ start: 25, context: { source: 'NORMAL_TRIGGER' } });
  });

  scenario('times that pass while the only instance is drained are misfired', async (cluster) => {
    const a = await cluster.add(job('sync', { cron: EVERY_10_SECONDS }));
    await cluster.operations.pauseInstance(a.id);
    await cluster.to(45);
    await cluster.operations.resumeInstance(a.id);
    await cluster.to(46);
    expect(cluster.story()).toEqual(['10-30 missed', '40 succeeded']);
  });

  scenario('a month without an instance is one missed record and one run', async (cluster) => {
    const declared = job('sync', { cron: '* * * * * ?' });
    const a = await cluster.add(declared);
    await cluster.to(1.5);
    await cluster.stop(a);
    cluster.stepTo(30 * DAY + 0.5);
    await cluster.add(declared);
    expect(cluster.story().slice(0, 2)).toEqual(['1 succeeded', `2-${30 * DAY - 1} missed`]);
    expect(cluster.times()).toEqual([1, 30 * DAY]);
  });

  scenario('a new job owes nothing from before it existed', async (cluster) => {
    await cluster.to(95);
    await cluster.add(job('sync', { cron: EVERY_10_SECONDS, misfire: 'all' }));
    await cluster.to(101);
    expect(cluster.story()).toEqual(['100 succeeded']);
  });

  scenario('a job that never catches up still serves a trigger', async (cluster) => {
    await cluster.add(job('sync', { cron: EVERY_10_SECONDS, misfire: 'all' }, cluster.takes(15)));
    await cluster.to(61);
    expect(await cluster.fire('sync')).toMatchObject([{ status: 'succeeded' }]);
    const scheduled = cluster.times().filter((time) => time !== 61);
    expect(scheduled).toEqual(range(10, scheduled.length * 10, 10));
  });
});
