import { describe, expect } from '@jest/globals';
import { AbstractDistributeOnceElasticJobListener, type JobOptions, type ShardingContexts } from 'nestjs-elasticjob';
import { type Cluster, EVERY_10_SECONDS, HOUR, job, MINUTE, range, scenario, secondOf } from './cluster.js';

class Hooks extends AbstractDistributeOnceElasticJobListener {
  readonly calls: string[] = [];
  readonly seconds = { before: 0, after: 0 };

  constructor(
    private readonly cluster: Cluster,
    started?: number,
    completed?: number,
  ) {
    super(started, completed);
  }

  doBeforeJobExecutedAtLastStarted({ scheduledTime }: ShardingContexts): Promise<void> {
    this.calls.push(`before ${secondOf(scheduledTime)}`);
    return this.cluster.sleep(this.seconds.before);
  }

  doAfterJobExecutedAtLastCompleted({ scheduledTime, outcomes }: ShardingContexts): Promise<void> {
    const statuses = outcomes.map(({ status }) => status).join(' ');
    this.calls.push(`after ${secondOf(scheduledTime)} at ${this.cluster.now}: ${statuses}`);
    return this.cluster.sleep(this.seconds.after);
  }

  around(run?: Parameters<typeof job>[2], options: JobOptions = {}) {
    return job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2, ...options }, run, { onceListeners: [this] });
  }
}

describe('whole-firing hooks', () => {
  scenario('run once each, though the shards start and finish together on two instances', async (cluster) => {
    const hooks = new Hooks(cluster);
    hooks.seconds.before = 1;
    await cluster.addMany(2, hooks.around(cluster.takes(2)));
    await cluster.to(25);
    expect(hooks.calls).toEqual([
      'before 10',
      'after 10 at 13: succeeded succeeded',
      'before 20',
      'after 20 at 23: succeeded succeeded',
    ]);
    expect(cluster.runs().map(({ start }) => start)).toEqual([11, 11, 21, 21]);
  });

  scenario('are not hung by a paused, a failed or a lost shard, and wait for retries', async (cluster) => {
    const hooks = new Hooks(cluster);
    const declared = hooks.around(
      ({ shardingItem }) => (shardingItem === 1 ? Promise.reject(new Error('boom')) : cluster.sleep(5)),
      { shardingTotalCount: 3, retry: { attempts: 2, backoffMilliseconds: 3000, jitter: 0 } },
    );
    const [a] = await cluster.addMany(3, declared);
    await cluster.operations.pause('sync', { items: [2] });
    await cluster.to(11);
    await cluster.crash(a);
    await cluster.to(19);
    expect(hooks.calls).toEqual(['before 10', 'after 10 at 13: lost failed skipped']);
  });

  scenario('see a shard that was too busy for a firing as missed', async (cluster) => {
    const hooks = new Hooks(cluster);
    const slow = cluster.takes(({ shardingItem }) => (shardingItem === 1 && cluster.now === 10 ? 35 : 0));
    await cluster.addMany(2, hooks.around(slow));
    await cluster.to(46);
    expect(hooks.calls.filter((call) => call.startsWith('after')).sort()).toEqual([
      'after 10 at 45: succeeded succeeded',
      'after 20 at 45: succeeded missed',
      'after 30 at 45: succeeded missed',
      'after 40 at 45: succeeded succeeded',
    ]);
  });

  scenario('are not called for the firings of a paused job', async (cluster) => {
    const hooks = new Hooks(cluster);
    await cluster.addMany(2, hooks.around());
    await cluster.operations.pause('sync');
    await cluster.to(35);
    expect([hooks.calls, cluster.paths(/queue\//)]).toEqual([[], []]);
  });

  scenario("have ended when a trigger's result arrives", async (cluster) => {
    const hooks = new Hooks(cluster);
    hooks.seconds.after = 3;
    await cluster.addMany(2, hooks.around());
    await cluster.fire('sync', { items: [1] });
    expect([hooks.calls, cluster.now]).toEqual([['before 0', 'after 0 at 0: succeeded'], 3]);
  });

  scenario('a before-hook past its timeout is reported, and the shards start', async (cluster) => {
    const hooks = new Hooks(cluster, 2000);
    hooks.seconds.before = HOUR;
    await cluster.addMany(2, hooks.around());
    await cluster.to(15);
    expect(cluster.runs().map(({ start }) => start)).toEqual([12, 12]);
    expect(cluster.problems('listener-failed')).toEqual([expect.stringContaining('2000 ms')]);
  });

  scenario('a firing past its timeout is reported, and still gets its after-hook', async (cluster) => {
    const hooks = new Hooks(cluster, 0, 2000);
    await cluster.addMany(2, hooks.around(cluster.takes(({ shardingItem }) => shardingItem * 5)));
    await cluster.to(13);
    expect(cluster.problems('listener-failed')).toEqual([expect.stringContaining('shard 1')]);
    await cluster.to(16);
    expect(hooks.calls).toEqual(['before 10', 'after 10 at 15: succeeded succeeded']);
  });

  for (const hook of ['before', 'after'] as const) {
    scenario(`the ${hook}-hook of an instance that dies is reported, and not repeated`, async (cluster) => {
      const hooks = new Hooks(cluster);
      hooks.seconds[hook] = 4;
      const instances = await cluster.addMany(2, hooks.around(undefined, { failover: true }));
      await cluster.to(11);
      const { data } = cluster.store.get(cluster.paths(new RegExp(`/${hook}$`))[0]!)!;
      await cluster.crash(instances.find(({ id }) => data.includes(id))!);
      await cluster.to(19);
      expect(hooks.calls).toEqual(['before 10', expect.stringMatching(/^after 10 .*: succeeded succeeded/)]);
      expect(cluster.problems('listener-failed')).toEqual([expect.stringContaining(`${hook}-hook`)]);
      expect(cluster.paths(/queue\//)).toEqual([]);
    });
  }

  scenario('the last instance to stop runs the after-hook first', async (cluster) => {
    const hooks = new Hooks(cluster);
    hooks.seconds.after = 2;
    const a = await cluster.add(hooks.around(cluster.takes(3)));
    await cluster.to(11);
    await cluster.stop(a);
    expect([hooks.calls, cluster.now]).toEqual([['before 10', 'after 10 at 13: succeeded succeeded'], 15]);
  });

  scenario('run once per firing through deploys, and leave no growing trail', async (cluster) => {
    const hooks = new Hooks(cluster);
    Object.assign(hooks.seconds, { before: 0.3, after: 0.3 });
    const declared = hooks.around(cluster.takes(0.4), { cron: '* * * * * ?' });
    let instances = [...(await cluster.addMany(2, declared))];
    for (let round = 0; round < 10; round++) instances = await cluster.deploy(instances, declared);
    await cluster.to(3 * MINUTE + 0.9);
    const calls = hooks.calls.map((call) => call.replace(/ at .*:/, '')).sort();
    const expected = range(1, 3 * MINUTE).flatMap((time) => [`before ${time}`, `after ${time} succeeded succeeded`]);
    expect(calls).toEqual(expected.sort());
    expect(cluster.paths(/firings\/[^/]+$/).length).toBeLessThan(130);
  });
});
