import { describe, expect, it } from '@jest/globals';
import { deferred } from '../../libs/elasticjob/src/support/waiting.js';
import { eventually, EVERY_SECOND, NEVER, Shop } from './shop.js';

const shop = Shop.open();
const IPS = ['10.0.0.1', '10.0.0.2'];

async function startTwo(options, handler?) {
  const job = shop.job('sync', { cron: NEVER, shardingTotalCount: 4, ...options }, handler);
  const ids = [];
  for (const ip of IPS) ids.push((await shop.node([job], { instance: { ip } })).events.instanceId);
  await eventually(async () =>
    expect((await shards()).map(({ serverIp }) => serverIp)).toEqual([0, 0, 1, 1].map((at) => IPS[at])),
  );
  return ids;
}

const shards = () => shop.java.call<Record<string, string>[]>('shards.getShardingInfo', 'sync');
const ours = (expected) => eventually(async () => expect(await shop.operations.get('sync')).toMatchObject(expected));

describe("Java's lifecycle API on our jobs", () => {
  it('lists jobs, servers, instances and shards, and its parser reads every node', async () => {
    const awkward = 'a: b # "库" 😀 \\ \u0085\u2028\u007f\n  yes';
    const props = { octal: '010', flag: 'yes', empty: '', 'a: b': awkward, password: 'hunter2' };
    const ids = await startTwo({
      ...{ cron: '0 9 * * 1-5', timeZone: 'Asia/Shanghai', shardingItemParameters: ['北京', 'a=b', 'C'] },
      ...{ description: awkward, jobParameter: '*null', props, misfire: 'all', strategy: 'AVG_ALLOCATION' },
    });
    await shop.node([shop.job('ticker', { fixedRateMilliseconds: 3_600_000, strategy: 'BALANCED' })], {
      instance: { ip: IPS[0] },
    });
    await shop.shownAs('ticker', 'OK');

    expect(await shop.java.call('jobs.getAllJobsBriefInfo')).toMatchObject([
      { jobName: 'sync', status: 'OK', instanceCount: 2, shardingTotalCount: 4, description: awkward },
      { jobName: 'ticker', status: 'OK', instanceCount: 1, shardingTotalCount: 1 },
    ]);
    const config = await shop.java.ask<{ props: object }>('config', { job: 'sync' });
    expect(config).toMatchObject({
      ...{ cron: '0 0 9 ? * MON,TUE,WED,THU,FRI', timeZone: 'GMT+08:00', shardingItemParameters: '0=北京,2=C' },
      ...{ jobParameter: '*null', misfire: true, monitorExecution: true, jobShardingStrategyType: 'AVG_ALLOCATION' },
    });
    expect(config.props).toEqual({ ...props, password: undefined });
    expect(await shop.java.call('servers.getAllServersBriefInfo')).toMatchObject([
      { serverIp: IPS[0], instancesNum: 2, jobsNum: 2 },
      { serverIp: IPS[1], instancesNum: 1, jobsNum: 1 },
    ]);
    expect(await shards()).toMatchObject([0, 0, 1, 1].map((at) => ({ instanceId: ids[at], status: 'PENDING' })));
    const yaml = (await shop.session.get(`/sync/instances/${ids[0]}`)).data;
    expect(await shop.java.ask('instance', { yaml })).toEqual({ jobInstanceId: ids[0], serverIp: IPS[0] });
  });

  it('triggers each shard once per call, and shows a long run', async () => {
    const gate = deferred();
    shop.afterwards(gate.resolve);
    await startTwo({}, ({ shardingItem }) => (shardingItem === 1 ? gate.promise : undefined));
    await shop.java.call('jobs.trigger', 'sync');
    await eventually(async () =>
      expect((await shards()).map(({ status }) => status)).toEqual(['PENDING', 'RUNNING', 'PENDING', 'PENDING']),
    );
    gate.resolve();
    await eventually(async () => expect((await shards())[1].status).toBe('PENDING'));
    await shop.java.call('jobs.trigger', 'sync');
    await eventually(() => expect(shop.runs.length).toBeGreaterThanOrEqual(8));
    // Requests run in order, so any extra one would come before this.
    await (await shop.operations.trigger('sync', { items: [0] })).result();
    expect(shop.runs.map(({ context }) => context.shardingItem).sort()).toEqual([0, 0, 0, 1, 1, 2, 2, 3, 3]);
  });

  it('disables and enables a job, a server and a shard', async () => {
    const ids = await startTwo({});
    await shop.java.call('jobs.disable', 'sync', null);
    await ours({ paused: true });
    await shop.java.call('jobs.enable', 'sync', null);
    await ours({ paused: false });

    await shop.java.call('jobs.disable', null, IPS[0]);
    await ours({ paused: false, shards: Array(4).fill({ instanceId: ids[1] }) });
    await shop.java.call('jobs.enable', 'sync', IPS[0]);
    await ours({ shards: [0, 0, 1, 1].map((at) => ({ instanceId: ids[at] })) });

    await shop.java.call('shards.disable', 'sync', '2');
    await ours({ shards: [false, false, true, false].map((paused) => ({ paused })) });
    await shop.java.call('shards.enable', 'sync', '2');
    await ours({ shards: Array(4).fill({ paused: false }) });

    await shop.operations.pause('sync', { items: [3] });
    await shop.operations.pause('sync');
    await shop.shownAs('sync', 'DISABLED');
    await eventually(async () => expect((await shards())[3].status).toBe('DISABLED'));
    await shop.operations.resume('sync');
    await shop.shownAs('sync', 'OK');
  });

  it('updates the config, but never with a command or a value that is not valid', async () => {
    await startTwo({ retry: { attempts: 3 }, misfire: 'all', timeZone: 'Europe/Berlin' });
    const changes = { cron: EVERY_SECOND, shardingTotalCount: 2, shardingItemParameters: '0=A, 1=B' };
    const props = { batch: '7', 'script.command.line': 'echo stored' };
    await shop.java.ask('update', { job: 'sync', changes: { ...changes, props } });
    await eventually(() => expect(shop.runs.map(({ context }) => context.shardingParameter)).toContain('B'));
    expect(shop.runs.at(-1).context.props).toEqual({ batch: '7' });
    await ours({ settings: { retry: { attempts: 3 }, misfire: 'all', timeZone: 'Europe/Berlin' } });
    await eventually(async () => expect(await shards()).toHaveLength(2));

    await shop.java.ask('update', { job: 'sync', changes: { cron: 'often' } });
    await eventually(async () =>
      expect(await shop.java.ask('config', { job: 'sync' })).toMatchObject({ cron: EVERY_SECOND }),
    );
    expect(shop.logs).toContainEqual(expect.stringMatching(/config is undone.*often/));
  });

  it('shuts down and removes a server, and then the job', async () => {
    const ids = await startTwo({});
    await shop.java.call('jobs.remove', 'sync', IPS[0]);
    await ours({ instanceIds: [ids[1]], shards: Array(4).fill({ instanceId: ids[1] }) });
    expect(await shop.java.call('servers.getAllServersBriefInfo')).toMatchObject([{ serverIp: IPS[1] }]);
    await shop.java.call('jobs.shutdown', 'sync', null);
    await shop.shownAs('sync', 'CRASHED');
    await eventually(async () =>
      expect(await shop.operations.instances()).toMatchObject(Array(2).fill({ stoppedJobs: ['sync'] })),
    );
    await shop.java.call('jobs.removeJobConfiguration', 'sync');
    await shop.node([shop.job('other', {})]);
    await shop.shownAs('other', 'OK');
    expect((await shop.operations.list()).map(({ name }) => name)).toEqual(['other']);
  });

  it("reads our dump port, which gives the lines of Java's own dump with secrets masked", async () => {
    await shop.node([shop.job('sync', { jobParameter: 'password=hunter2' })], {
      dump: { port: 0 },
      instance: { ip: IPS[0] },
    });
    await shop.shownAs('sync', 'OK');
    const port = Number(/listens on 127\.0\.0\.1:(\d+)/.exec(shop.logs.join('\n'))[1]);
    const paths = (dump) => dump.match(/^\/sync\/\S+/gm).sort();
    await eventually(async () => {
      const [dump, theirs] = [
        await shop.java.call('jobs.dump', 'sync', '127.0.0.1', port),
        await shop.java.ask('dump', { job: 'sync' }),
      ];
      expect(paths(dump)).toEqual(paths(theirs));
      expect(theirs).toContain('hunter2');
      expect(dump).toContain('/sync/servers/ip1 | ENABLED');
      expect(dump).not.toMatch(/hunter2|10\.0\.0\.1/);
    });
  });
});
