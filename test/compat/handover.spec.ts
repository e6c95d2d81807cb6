import { describe, expect, it } from '@jest/globals';
import { EVERY_SECOND, job, range, scenario, withCluster } from '../behaviour/cluster.js';
import { JAVA_ID, JavaSide } from './java-side.js';

const sync = job('sync', { cron: EVERY_SECOND, shardingTotalCount: 2, misfire: 'all' });

describe('a Java instance', () => {
  scenario(
    'has every fire time from its arrival to its leaving, and those are recorded as skipped',
    async (cluster) => {
      const [a] = await cluster.addMany(2, sync);
      const java = new JavaSide(cluster);
      await cluster.to(3.5);
      java.arrive();
      await cluster.to(8.5);
      expect([java.children('instances'), java.get('leader/election/instance')]).toEqual([[JAVA_ID], undefined]);
      expect(java.get('leader/sharding/necessary')).toBe('');
      java.leave();
      await cluster.to(10.5);
      for (const item of [0, 1])
        expect(cluster.story('sync', item).join()).toBe(
          '1 succeeded,2 succeeded,3 succeeded,4-8 skipped,9 succeeded,10 succeeded',
        );
      expect(a.logs.filter((line) => /stands by|takes over from/.test(line))).toHaveLength(2);
    },
  );

  scenario('that arrives while a claim is on its way keeps the handler from starting', async (cluster) => {
    const a = await cluster.add(sync);
    await cluster.to(2.5);
    const { calls } = a;
    const note = calls.push.bind(calls);
    // Between the decision and the reply, where no watch can have arrived yet.
    calls.push = (call) => {
      if (call.write && call.path.endsWith('/shards/0')) new JavaSide(cluster).arrive();
      return note(call);
    };
    await cluster.to(5);
    expect(cluster.times('sync', 0)).toEqual([1, 2]);
  });

  it.each([true, false])('cannot start before our run ends, with monitorExecution %s', (monitorExecution) =>
    withCluster(async (cluster) => {
      const [a, b] = await cluster.addMany(
        2,
        job('sync', { shardingTotalCount: 2, monitorExecution }, cluster.takes(5)),
      );
      const java = new JavaSide(cluster);
      await cluster.to(1);
      await cluster.operations.trigger('sync', { items: [1] });
      await cluster.to(1.1);
      java.arrive();
      await cluster.advance(0);
      const barriers = () => [
        java.get('sharding/1/running'),
        java.get('leader/election/instance'),
        java.children('instances'),
      ];
      expect(barriers()).toEqual(monitorExecution ? ['', undefined, [JAVA_ID]] : ['', a.id, [b.id, JAVA_ID]]);
      await cluster.to(6.1);
      expect(barriers()).toEqual([undefined, undefined, [JAVA_ID]]);
    }),
  );

  it('leaves its pause in force from the first moment, whenever it leaves', async () => {
    for (const tenth of range(0, 9)) {
      await withCluster(async (cluster) => {
        await cluster.add(sync);
        const java = new JavaSide(cluster);
        await cluster.to(0.6);
        java.arrive();
        await cluster.to(2 + tenth / 10);
        await cluster.operations.pause('sync');
        java.leave();
        await cluster.to(6);
        expect(cluster.runs()).toEqual([]);
        expect(await cluster.operations.get('sync')).toMatchObject({ runtime: 'node', paused: true });
      });
    }
  });

  scenario('finds a pause in the config, until the job is resumed', async (cluster) => {
    await cluster.add(sync);
    const java = new JavaSide(cluster);
    await cluster.operations.pause('sync');
    await cluster.advance(1);
    java.arrive();
    expect(java.config.disabled).toBe(true);
    await cluster.operations.resume('sync');
    expect([java.config.disabled, java.get('servers/10.9.9.9')]).toEqual([false, 'ENABLED']);
  });

  scenario('that left long ago passes on what fits of its config, and nothing that names code', async (cluster) => {
    const java = new JavaSide(cluster);
    const stored = 'jobName: sync\ncron: 0/5 * * * * ?\nshardingTotalCount: 1\nshardingItemParameters: 0=A,7=gone\n';
    java.put('config', `${stored}jobShardingStrategyType: THEIR_OWN\nprops: { batch: 7, http.uri: 'http://x' }\n`);
    await cluster.to(1);
    const a = await cluster.add(job('sync', { cron: EVERY_SECOND, timeZone: 'Asia/Tokyo', props: { own: 'kept' } }));
    await cluster.to(11);
    expect(cluster.slots()).toEqual(['5:0/1', '10:0/1']);
    const { shardingParameter, timeZone, props } = cluster.runs()[0].context;
    expect([shardingParameter, timeZone, props]).toEqual(['A', 'Asia/Tokyo', { batch: '7', own: 'kept' }]);
    expect(a.logs).toContainEqual(expect.stringMatching(/left out.*THEIR_OWN/));
    expect(java.get('config')).toContain('http://x');
  });
});
