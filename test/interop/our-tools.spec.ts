import { describe, expect, it } from '@jest/globals';
import { eventually, EVERY_SECOND, NEVER, Shop } from './shop.js';

// Every test here shares a tree that is protected by a digest.
const shop = Shop.open('shop:open-sesame');
const itemsRun = (job) => shop.java.runsOf(job).map(({ context }) => context.shardingItem);

describe("our operations on Java's jobs", () => {
  it('list, show and trigger them, and refuse what Java cannot do', async () => {
    await shop.java.schedule(
      { jobName: 'billing', cron: NEVER, timeZone: 'GMT+8', shardingTotalCount: 2, shardingItemParameters: '0=A,1=B' },
      { hold: true },
    );
    await shop.node([shop.job('sync', {})]);
    expect(await shop.operations.list()).toMatchObject([
      {
        name: 'billing',
        runtime: 'java',
        typeName: 'RecordingJob',
        status: 'ok',
        nextFireTime: Date.UTC(2098, 11, 31, 16),
      },
      { name: 'sync', runtime: 'node' },
    ]);

    const handle = await shop.operations.trigger('billing');
    await eventually(() => expect(itemsRun('billing').sort()).toEqual([0, 1]));
    const job = await shop.operations.get('billing');
    const shards = ['A', 'B'].map((parameter) => ({ parameter, state: 'running', instanceId: job.instanceIds[0] }));
    expect(job).toMatchObject({ status: 'running', leader: job.instanceIds[0], shards });
    expect(Object.keys(job.unsupported)).toEqual(expect.arrayContaining(['backfill', 'cancel', 'reset', 'remove']));
    for (const refused of [
      () => handle.result(),
      () => shop.operations.cancel('billing'),
      () => shop.operations.trigger('billing', { items: [0] }),
      () => shop.operations.update('billing', { retry: { attempts: 2 } }),
      () => shop.operations.update('billing', { timeZone: 'Europe/Berlin' }),
    ])
      await expect(refused()).rejects.toMatchObject({ code: 'UNSUPPORTED', message: expect.stringContaining('Java') });
    await expect(shop.operations.remove('billing')).rejects.toMatchObject({ code: 'CONFLICT' });

    await shop.java.release();
    await shop.java.shutdown('billing');
    await eventually(async () => expect((await shop.operations.get('billing')).status).toBe('no-instances'));
    await shop.operations.remove('billing');
    await shop.shownAs('sync', 'OK');
    expect(await shop.java.call('jobs.getAllJobsBriefInfo')).toMatchObject([{ jobName: 'sync' }]);
  });

  it('pause, resume and edit them', async () => {
    await shop.java.schedule({ jobName: 'report', cron: NEVER, shardingTotalCount: 2, props: { 'http.uri': 'kept' } });
    await shop.operations.pause('report');
    await shop.shownAs('report', 'DISABLED');
    expect(await shop.operations.get('report')).toMatchObject({ paused: true, status: 'paused' });
    await shop.operations.resume('report');
    await shop.operations.pause('report', { items: [0] });

    const { revision } = await shop.operations.get('report');
    const edit = { cron: EVERY_SECOND, shardingTotalCount: 3, jobParameter: 'yes', props: { batch: '010' } };
    await shop.operations.update('report', edit, { revision });
    await eventually(() => expect(itemsRun('report')).toEqual(expect.arrayContaining([1, 2])));
    expect(itemsRun('report')).not.toContain(0);
    expect(shop.java.runsOf('report').at(-1).context.jobParameter).toBe('yes');
    expect(await shop.java.ask('config', { job: 'report' })).toMatchObject({
      props: { 'http.uri': 'kept', batch: '010' },
    });
    await shop.operations.resume('report', { items: [0] });
    await eventually(() => expect(itemsRun('report')).toContain(0));

    await expect(shop.operations.update('report', { description: 'x' }, { revision })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    await expect(shop.operations.update('report', { props: { 'http.uri': 'other' } })).rejects.toThrow('never stored');
  });

  it('hand a job over within a protected tree, which no one reads without the digest', async () => {
    await shop.java.schedule({ jobName: 'shared', cron: EVERY_SECOND, shardingTotalCount: 1 });
    await shop.node([shop.job('shared', { cron: EVERY_SECOND })]);
    await shop.java.shutdown('shared');
    await eventually(() => expect(shop.runs).not.toEqual([]));
    await shop.shownAs('shared', 'OK');
    const served = itemsRun('shared').length;
    await shop.java.schedule({ jobName: 'shared', cron: EVERY_SECOND, shardingTotalCount: 1 });
    await eventually(() => expect(itemsRun('shared').length).toBeGreaterThan(served));

    const stranger = await shop.assemble({ regCenter: { ...shop.registry, digest: undefined } });
    await expect(stranger.engine.operations.dump('shared')).rejects.toThrow(/digest/);
  });
});
