import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Cluster } from '../chaos/rig/cluster.js';
import { announcedOutcomes } from '../chaos/rig/evidence.js';
import { PATIENCE_MILLISECONDS, until } from '../chaos/rig/until.js';
import { startZooKeeper } from '../support/servers.js';
import { after, EVERY_SECOND, LONG_SESSION } from './scenario.js';

const work = { elasticJobClass: 'WorkJob', shardingTotalCount: 4 };
const jobs = {
  manual: work,
  parent: { ...work, jobListenerTypes: 'FiringHooks' },
  child: { ...work, shardingTotalCount: 1, dependsOn: 'parent' },
  held: { elasticJobClass: 'HeldJob', shardingTotalCount: 2 },
  tick: { ...work, cron: EVERY_SECOND, misfire: 'all' as const },
};

describe('a client process that operates two workers', () => {
  let zookeeper, cluster, journal, client, workers;
  const boot = async () => {
    [client, workers] = await Promise.all([cluster.startClient(), cluster.startMany(2)]);
    for (const job of ['manual', 'parent']) await cluster.spread(client, job, 2);
  };
  const run = async (job, options) => client.call('result', await client.call('trigger', job, options));
  const pidsOf = (entries) => new Set(entries.map(({ pid }) => pid));

  beforeAll(async () => {
    zookeeper = await startZooKeeper();
    cluster = new Cluster({ serverLists: zookeeper.address, sessionTimeoutMilliseconds: LONG_SESSION, jobs });
    journal = cluster.journal;
    await boot();
  }, PATIENCE_MILLISECONDS);

  afterAll(async () => {
    await cluster.close();
    await zookeeper.stop();
  });

  it('has each of two simultaneous triggers served once with its own parameter, and gets every outcome', async () => {
    const [all, some] = await Promise.all([
      run('manual', { parameter: 'all' }),
      run('manual', { parameter: 'some', items: [1, 3] }),
    ]);

    expect(all).toMatchObject([0, 1, 2, 3].map((shardingItem) => ({ shardingItem, status: 'succeeded' })));
    expect(some).toMatchObject([1, 3].map((shardingItem) => ({ shardingItem, status: 'succeeded' })));
    const starts = journal.all('start', { jobName: 'manual' });
    expect(starts.map(({ firing, item }) => `${firing} ${item}`).sort()).toEqual([
      'all 0',
      'all 1',
      'all 2',
      'all 3',
      'some 1',
      'some 3',
    ]);
    expect(pidsOf(starts)).toEqual(pidsOf(workers));
  });

  it('sees the progress and the log of a run, and cancels one shard of it', async () => {
    const result = run('held', { parameter: 'once' });
    const { pid } = await journal.seen('start', { jobName: 'held', item: 1 });
    const { progress, log } = await until('progress', async () => {
      const { run } = (await client.call('get', 'held')).shards[1];
      return run?.progress && run;
    });
    expect(progress).toEqual({ done: 3, total: 10, message: 'holding' });
    expect(log).toContain(`held by ${pid}`);

    expect(await client.call('cancel', 'held', { items: [1] })).toBe(1);
    expect(await journal.seen('abort', { jobName: 'held' })).toMatchObject({ item: 1, kind: 'cancelled' });
    cluster.release('held');
    expect(await result).toMatchObject([{ status: 'succeeded' }, { status: 'cancelled' }]);
  });

  it('has the hooks run once around a firing, and a dependent job once after its last shard', async () => {
    await run('parent', { parameter: 'once' });
    await journal.seen('after-hook');
    await journal.seen('end', { jobName: 'child' });

    const story = journal
      .read()
      .filter(({ type, jobName }) => ['parent', 'child'].includes(jobName) && /^(start|end|.*-hook)$/.test(type));
    const steps = story.map(({ jobName, type }) => `${jobName} ${type}`);
    expect(steps[0]).toBe('parent before-hook');
    expect(steps.slice(1, 9).sort()).toEqual([...Array(4).fill('parent end'), ...Array(4).fill('parent start')]);
    expect(steps.slice(9).sort()).toEqual(['child end', 'child start', 'parent after-hook']);
    expect(journal.all('after-hook')[0].statuses).toEqual(Array(4).fill('succeeded'));
  });

  it(
    'finds a pause and a run-time job still there after a restart of everything, and no burst on resume',
    async () => {
      await client.call('upsert', 'tenant', { handler: 'work', cron: EVERY_SECOND });
      await journal.seen('start', { jobName: 'tenant' });
      await client.call('pause', 'tick');
      const skipped = await until('a skipped firing', () =>
        announcedOutcomes(journal, 'tick').find(({ status }) => status === 'skipped'),
      );

      await Promise.all(cluster.running.map((application) => application.stop()));
      await zookeeper.restart();
      await boot();

      await journal.seen('start', { jobName: 'tenant', scheduledTime: after(Date.now()) });
      expect(await client.call('get', 'tick')).toMatchObject({ paused: true });
      const resumedAt = Date.now();
      await client.call('resume', 'tick');
      for (const item of [0, 1, 2, 3])
        await journal.seen('start', { jobName: 'tick', item, scheduledTime: after(resumedAt) });
      const inPause = (time) => time >= skipped.scheduledTime && time < resumedAt;
      expect(journal.all('start', { jobName: 'tick', scheduledTime: inPause })).toEqual([]);

      await client.call('remove', 'tenant');
      await expect(client.call('get', 'tenant')).rejects.toMatchObject({ code: 'JOB_NOT_FOUND' });
      expect(journal.all('start', { jobName: 'child' })).toHaveLength(1);
    },
    PATIENCE_MILLISECONDS,
  );
});
