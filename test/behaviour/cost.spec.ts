import { describe, expect } from '@jest/globals';
import { EVERY_10_SECONDS, HOUR, job, MINUTE, range, scenario } from './cluster.js';
import type { Instance } from './instance.js';

/** Its calls about jobs since this was last asked. */
const takeCalls = ({ calls }: Instance) => calls.splice(0).filter(({ path }) => !path.startsWith('/_cluster'));

describe('the load on the registry', () => {
  scenario('a scheduled run takes two writes and no read', async (cluster) => {
    const instances = await cluster.addMany(3, job('sync', { cron: EVERY_10_SECONDS }));
    const callsOfTenFirings = async (shardingTotalCount: number) => {
      await cluster.operations.update('sync', { shardingTotalCount });
      await cluster.advance(80);
      instances.forEach(takeCalls);
      await cluster.advance(100);
      const calls = instances.flatMap(takeCalls);
      return { writes: calls.filter(({ write }) => write).length, reads: calls.filter(({ write }) => !write).length };
    };
    await cluster.to(5);
    const [few, many] = [await callsOfTenFirings(6), await callsOfTenFirings(60)];
    expect([few.writes, many.writes]).toEqual([2 * 6 * 10, 2 * 60 * 10]);
    // Each heartbeat reads one record, to notice a restored registry. More runs add nothing to that.
    expect(many.reads).toBe(few.reads);
  });

  scenario('joining a job in which an instance has no part takes six calls', async (cluster) => {
    const pinned = job('sync', { placement: { labels: { role: 'batch' } } });
    await cluster.add(pinned, { labels: { role: 'batch' } });
    await cluster.to(5);
    const b = await cluster.add(pinned);
    await cluster.to(10);
    const paths = takeCalls(b).flatMap(({ path }) => /^\/sync\/(.+)/.exec(path.replace(b.id, 'b'))?.[1] ?? []);
    expect(paths).toEqual(['plan', 'instances', 'sharding/0/instance', 'instances/b', 'instances', 'plan']);
  });

  scenario('a job made at run time is opened and assigned in one write', async (cluster) => {
    const a = await cluster.add([], { handlers: [job('report')] });
    takeCalls(a);
    await cluster.operations.upsert('tenant', { handler: 'report', cron: EVERY_10_SECONDS });
    await cluster.advance(0.1);
    expect(takeCalls(a).filter(({ write, path }) => write && path === '/tenant/plan')).toHaveLength(1);
    expect(await cluster.operations.get('tenant')).toMatchObject({
      typeName: 'TestJob',
      shards: [{ instanceId: a.id }],
    });
  });

  scenario('idle jobs make no request between two reconcile passes, and share one timer', async (cluster) => {
    const jobs = range(1, 100).map((index) => job(`job${index}`, { cron: '0 0 9 * * ?', shardingTotalCount: 2 }));
    const instances = await cluster.addMany(2, jobs);
    await cluster.to(2 * MINUTE);
    instances.forEach(takeCalls);
    await cluster.to(8 * MINUTE);
    expect(instances.flatMap(takeCalls)).toEqual([]);
    // The other timer of each instance is its heartbeat.
    expect([cluster.store.sessionCount, cluster.clock.pendingTimers]).toEqual([2, 4]);
  });
});

describe('3,000 tenants with a 09:00 report in their own zones', () => {
  scenario(
    'each get one run, spread by jitter and over the cluster, within the limit',
    async (cluster) => {
      const running = new Map<string, number>();
      let most = 0;
      const report = job('report', {}, async ({ taskId }) => {
        const instance = taskId.slice(-10);
        running.set(instance, (running.get(instance) ?? 0) + 1);
        most = Math.max(most, running.get(instance)!);
        await cluster.sleep(0.5);
        running.set(instance, running.get(instance)! - 1);
      });
      const handlers = [{ ...report, concurrency: 10 }];
      await cluster.stop(await cluster.add([], { handlers }));
      const options = { handler: 'report', cron: '0 0 9 * * ?', jitterMilliseconds: 30_000, misfire: false };
      for (const tenant of range(1, 3000)) {
        const timeZone = tenant % 2 ? 'Asia/Tokyo' : 'Asia/Shanghai';
        await cluster.operations.upsert(`tenant-${tenant}`, { ...options, timeZone, reconcileIntervalMinutes: 0 });
      }
      await Promise.all(range(1, 2).map(() => cluster.add([], { handlers })));
      cluster.stepTo(HOUR - 1);
      await cluster.advance(50);
      cluster.stepTo(24 * HOUR - 1);
      await cluster.advance(50);

      const runs = cluster.runs();
      expect([runs.length, new Set(runs.map(({ context }) => context.jobName)).size, most]).toEqual([3000, 3000, 10]);
      expect(runs.filter(({ time, context }) => time !== (context.timeZone === 'Asia/Tokyo' ? 24 : 1) * HOUR)).toEqual(
        [],
      );
      expect(new Set(cluster.outcomes().map(({ dueAt }) => Math.floor(dueAt / 1000))).size).toBe(60);
      for (const name of 'bc') expect(runs.filter(({ on }) => on === name).length).toBeGreaterThan(1300);
    },
    180_000,
  );
});
