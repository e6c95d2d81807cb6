import { describe, expect, it } from '@jest/globals';
import type { ShardingContext } from 'nestjs-elasticjob';
import { type Cluster, EVERY_10_SECONDS, everySlot, HOUR, job, range, scenario, withCluster } from './cluster.js';

const runner = (cluster: Cluster) => cluster.instances.find(({ name }) => name === cluster.runs().at(-1)!.on)!;

describe('an interrupted run', () => {
  scenario('is recorded lost without failover, and the next firing runs', async (cluster) => {
    await cluster.addMany(2, job('sync', { cron: EVERY_10_SECONDS }, cluster.takes(5)));
    await cluster.to(12);
    await cluster.crash(runner(cluster));
    await cluster.to(26);
    expect(cluster.story()).toEqual(['10 lost', '20 succeeded']);
    expect(cluster.times()).toEqual([10, 20]);
  });

  scenario('goes to a third instance when its rescuer dies, with a higher attempt and token', async (cluster) => {
    await cluster.addMany(3, job('sync', { failover: true }, cluster.takes(5)));
    const trigger = await cluster.operations.trigger('sync', { parameter: 'kept' });
    for (const second of [1, 2]) {
      await cluster.to(second);
      await cluster.crash(runner(cluster));
    }
    expect(await cluster.until(trigger.result())).toMatchObject([{ status: 'succeeded', attempt: 3 }]);
    expect(cluster.runs()).toMatchObject([
      { start: 0, context: { attempt: 1, source: 'MANUAL' } },
      { start: 1, context: { attempt: 2, source: 'FAILOVER' } },
      { start: 2, time: 0, context: { attempt: 3, source: 'FAILOVER', jobParameter: 'kept' } },
    ]);
    const [first, second, third] = cluster.runs().map(({ context }) => context.fencingToken);
    expect(first! < second! && second! < third!).toBe(true);
  });

  scenario('that kills every process is tried four times, and other jobs go on', async (cluster) => {
    const poison = job('poison', { failover: true }, () => runner(cluster).life.crash());
    await cluster.addMany(6, [poison, job('sync', { cron: EVERY_10_SECONDS })]);
    expect(await cluster.fire('poison')).toMatchObject([{ status: 'lost', attempt: 4, final: true }]);
    await cluster.to(11);
    expect(cluster.runs('poison')).toHaveLength(4);
    expect(cluster.times('sync')).toEqual([10]);
  });

  for (const failover of [true, false]) {
    scenario(`is settled after all instances died together, with failover ${failover}`, async (cluster) => {
      const declared = job('sync', { cron: '10 0 * * * ?', shardingTotalCount: 4, failover }, cluster.takes(5));
      const old = await cluster.addMany(3, declared);
      await cluster.to(12);
      await cluster.crash(...old);
      await cluster.to(100);
      await Promise.all(old.map(() => cluster.add(declared)));
      await cluster.to(110);
      const { shards } = await cluster.operations.get('sync');
      const status = failover ? 'succeeded' : 'lost';
      expect(shards).toMatchObject(Array(4).fill({ state: 'idle', lastOutcome: { status, final: true } }));
    });
  }

  scenario('aborts when its session expires, and the instance rejoins by itself', async (cluster) => {
    const a = await cluster.add(job('sync', { cron: EVERY_10_SECONDS }, cluster.takes(5)));
    const { id } = a;
    await cluster.to(12);
    a.registry.latestSession!.expire();
    await cluster.to(26);
    expect(cluster.runs()[0]!.context.signal.reason?.kind).toBe('lease-lost');
    expect(cluster.story()).toEqual(['10 lost', '20 succeeded']);
    expect(a.id).not.toBe(id);
  });

  scenario('that ignores its signal does not overlap its next attempt in the same process', async (cluster) => {
    const a = await cluster.add(job('sync', { failover: true }, ({ signal }) => cluster.sleep(signal.aborted ? 0 : 5)));
    const trigger = await cluster.operations.trigger('sync');
    await cluster.to(1);
    a.registry.latestSession!.expire();
    expect(await cluster.until(trigger.result())).toMatchObject([{ status: 'succeeded', attempt: 2 }]);
    expect(cluster.runs()).toMatchObject([{ end: 5 }, { start: 5 }]);
  });

  scenario('that outlives its session is not started again without failover', async (cluster) => {
    const a = await cluster.add(job('sync', { cron: EVERY_10_SECONDS }, () => cluster.sleep(5)));
    await cluster.to(11);
    a.registry.latestSession!.expire();
    await cluster.to(19);
    expect(cluster.times()).toEqual([10]);
    expect(cluster.outcomes()).toMatchObject([{ final: true, attempt: 1 }]);
  });

  scenario('stays with a blocked instance, whose idle shards move', async (cluster) => {
    const slow = cluster.takes(({ shardingItem }) => (shardingItem === 0 ? 35 : 0));
    const [a] = await cluster.addMany(
      2,
      job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 4, failover: true }, slow),
    );
    await cluster.to(11);
    a.registry.latestSession!.withdraw();
    await cluster.to(44);
    expect(cluster.times('sync', 0)).toEqual([10]);
    expect(cluster.times('sync', 1)).toEqual([10, 20, 30, 40]);
    expect((await cluster.operations.get('sync')).instanceIds).toContain(a.id);
  });
});

describe('checkpoints', () => {
  scenario('carry sixteen resumable shards through five rolling deploys', async (cluster) => {
    const rows: string[] = [];
    const importRows = async (context: ShardingContext): Promise<void> => {
      for (let row = Number(context.checkpoint ?? 0); row < 60 && !context.signal.aborted; row++) {
        await cluster.sleep(1);
        rows.push(`${context.shardingItem}:${row}`);
        await context.saveCheckpoint(row + 1);
      }
    };
    const declared = job('import', { shardingTotalCount: 16, resumable: true }, importRows);
    let instances = [...(await cluster.addMany(3, declared))];
    const trigger = await cluster.operations.trigger('import');
    for (let round = 0; round < 5; round++) {
      await cluster.advance(5);
      instances = await cluster.deploy(instances, declared);
    }
    const outcomes = await cluster.until(trigger.result());
    expect(outcomes.map(({ status }) => status)).toEqual(Array(16).fill('succeeded'));
    expect(Math.min(...outcomes.map(({ attempt }) => attempt))).toBeGreaterThan(4);
    expect([rows.length, new Set(rows).size]).toEqual([16 * 60, 16 * 60]);
  });

  scenario('let a resumable run continue after a drain, and after a stop of everything', async (cluster) => {
    const declared = job('import', { resumable: true }, async (context) => {
      await context.saveCheckpoint(context.attempt);
      await cluster.sleep(HOUR, context.signal);
    });
    const instances = await cluster.addMany(2, declared);
    await cluster.operations.trigger('import');
    await cluster.to(1);
    await cluster.operations.pauseInstance(runner(cluster).id);
    await cluster.to(2);
    await cluster.stop(...instances);
    await cluster.to(300);
    await cluster.add(declared);
    expect(cluster.runs()).toMatchObject([
      { start: 0, end: 1 },
      { start: 1, end: 2 },
      { start: 300, time: 0 },
    ]);
  });

  scenario('can still be saved after the abort that hands a run over', async (cluster) => {
    const seen: unknown[] = [];
    const declared = job('import', { resumable: true }, async (context) => {
      seen.push(context.checkpoint);
      await cluster.sleep(5, context.signal);
      await context.saveCheckpoint('last word');
    });
    const a = await cluster.add(declared);
    await cluster.operations.trigger('import');
    await cluster.deploy([a], declared);
    expect(seen).toEqual([undefined, 'last word']);
    expect(cluster.outcomes()).toMatchObject([{ status: 'cancelled', final: false }]);
  });

  scenario('reach the next attempt of the slot, and not the next firing', async (cluster) => {
    const seen: unknown[] = [];
    await cluster.add(
      job('sync', { cron: EVERY_10_SECONDS, retry: { attempts: 2 } }, async (context) => {
        seen.push(context.checkpoint);
        await context.saveCheckpoint({ row: 7 });
        if (context.attempt === 1) throw new Error('once');
      }),
    );
    await cluster.to(25);
    expect(seen).toEqual([undefined, { row: 7 }, undefined, { row: 7 }]);
  });

  scenario('are refused when too large, not JSON, or saved after the shard has moved', async (cluster) => {
    await cluster.addMany(
      2,
      job('sync', { failover: true }, () => cluster.sleep(5)),
    );
    const trigger = await cluster.operations.trigger('sync');
    await cluster.to(1);
    const { context } = cluster.runs()[0]!;
    await context.saveCheckpoint('good');
    await expect(context.saveCheckpoint('x'.repeat(70_000))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    await expect(context.saveCheckpoint(1n)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    await cluster.crash(runner(cluster));
    await expect(context.saveCheckpoint('stale')).rejects.toMatchObject({ code: 'CLAIM_LOST' });
    expect(cluster.runs()[1]!.context.checkpoint).toBe('good');
    expect(await cluster.until(trigger.result())).toMatchObject([{ status: 'succeeded', attempt: 2 }]);
  });
});

describe('a leader that dies after any of its writes', () => {
  const sync = job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 4, failover: true });

  it.each(range(1, 4))('has its reassignment completed (write %i)', (writes) =>
    withCluster(async (cluster) => {
      const [a, b] = await cluster.addMany(3, sync);
      await cluster.to(15);
      a.writesToLive = writes;
      await cluster.stop(b);
      await cluster.to(35);
      expect(a.life.crashed).toBe(true);
      expect(cluster.slots()).toEqual(everySlot([10, 20, 30], 4));
      expect(cluster.placesAt(30)).toBe('cccc');
    }),
  );

  it.each(range(1, 12))('has its layout change completed (write %i)', (writes) =>
    withCluster(async (cluster) => {
      const [a] = await cluster.addMany(3, sync);
      await cluster.to(19.9);
      a.writesToLive = writes;
      await cluster.operations.update('sync', { shardingTotalCount: 8 });
      await cluster.to(45);
      expect(a.life.crashed).toBe(true);
      expect([...new Set(cluster.slots())]).toEqual([...everySlot([10, 20], 4), ...everySlot([30, 40], 8)]);
      // Only a run that the crash interrupted starts again, and it says so.
      const attempts = cluster.runs().map(({ time, item, context }) => `${time}:${item} #${context.attempt}`);
      expect(new Set(attempts).size).toBe(attempts.length);
    }),
  );
});
