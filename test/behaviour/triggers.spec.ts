import { describe, expect, jest } from '@jest/globals';
import { ReplyLostError } from '../../libs/elasticjob/src/registry/registry.js';
import { dateAt, DAY, EVERY_10_SECONDS, HOUR, job, MINUTE, range, scenario, secondOf } from './cluster.js';

describe('a trigger', () => {
  scenario('queues behind a running shard, and each is served once with its own parameter', async (cluster) => {
    const declared = job(
      'sync',
      { cron: EVERY_10_SECONDS, shardingTotalCount: 2, jobParameter: 'own' },
      cluster.takes(2),
    );
    const [a, b] = await cluster.addMany(2, declared);
    await cluster.to(11);
    const triggers = await Promise.all([
      a.operations.trigger('sync', { parameter: 'first' }),
      b.operations.trigger('sync', { parameter: '' }),
    ]);
    expect(await cluster.operations.queued('sync')).toMatchObject(triggers.map(({ id }) => ({ id, source: 'MANUAL' })));
    await cluster.until(Promise.all(triggers.map((trigger) => trigger.result())));
    for (const item of [0, 1]) {
      const served = cluster.runs('sync', item).map(({ start, context }) => `${start} ${context.jobParameter}`);
      expect(served).toEqual(['10 own', '12 first', '14 ']);
    }
    expect(await cluster.operations.queued('sync')).toEqual([]);
  });

  scenario('waits for a fire time that falls due first', async (cluster) => {
    await cluster.add(job('sync', { cron: EVERY_10_SECONDS }, cluster.takes(3)));
    await cluster.to(8);
    await cluster.operations.trigger('sync');
    await cluster.operations.trigger('sync');
    await cluster.to(18);
    expect(cluster.times()).toEqual([8, 10, 8]);
  });

  scenario('stands for the time given, on the shards given', async (cluster) => {
    await cluster.addMany(2, job('sync', { shardingTotalCount: 4, shardingItemParameters: ['A', 'B', 'C', 'D'] }));
    const outcomes = await cluster.fire('sync', { scheduledTime: dateAt(-3 * DAY), items: [3, 1, 3] });
    expect(outcomes).toMatchObject([{ shardingItem: 1 }, { shardingItem: 3 }]);
    expect(cluster.slots()).toEqual([`${-3 * DAY}:1/4`, `${-3 * DAY}:3/4`]);
    expect(cluster.runs('sync', 3)[0]!.context).toMatchObject({ source: 'MANUAL', shardingParameter: 'D' });
  });

  scenario('gives every outcome, and a failed shard does not reject it', async (cluster) => {
    await cluster.addMany(
      2,
      job('sync', { shardingTotalCount: 2 }, ({ shardingItem }) => shardingItem && Promise.reject(new Error('boom'))),
    );
    expect(await cluster.fire('sync')).toMatchObject([
      { status: 'succeeded' },
      { status: 'failed', error: { message: expect.stringContaining('boom') } },
    ]);
  });

  scenario('waits while no instance is alive, and its result outlives a lost session', async (cluster) => {
    await cluster.stop(await cluster.add(job('sync')));
    const trigger = await cluster.operations.trigger('sync');
    const result = trigger.result();
    await cluster.advance(5 * MINUTE);
    cluster.client.registry.latestSession!.expire();
    await cluster.advance(1);
    expect(await cluster.operations.outcomes('sync', trigger.id)).toEqual({ complete: false, outcomes: [] });
    await cluster.add(job('sync'));
    expect(await cluster.until(result)).toMatchObject([{ status: 'succeeded' }]);
  });

  scenario('has a result though the last instance stops in its run', async (cluster) => {
    const a = await cluster.add(job('sync', {}, cluster.takes(5)));
    const trigger = await cluster.operations.trigger('sync');
    await cluster.to(1);
    await cluster.stop(a);
    expect(await cluster.until(trigger.result())).toMatchObject([{ status: 'succeeded' }]);
  });

  scenario('goes on when its caller stops waiting', async (cluster) => {
    await cluster.add(job('sync', {}, cluster.takes(5)));
    const trigger = await cluster.operations.trigger('sync');
    const controller = new AbortController();
    cluster.clock.after(1000, () => controller.abort(new Error('enough')));
    await expect(cluster.until(trigger.result({ signal: controller.signal }))).rejects.toThrow('enough');
    expect(await cluster.until(trigger.result())).toMatchObject([{ status: 'succeeded' }]);
  });

  scenario('runs in a paused job, and on a paused shard only when it names it', async (cluster) => {
    await cluster.add(job('sync', { shardingTotalCount: 2 }));
    await cluster.operations.pause('sync');
    await cluster.operations.pause('sync', { items: [1] });
    expect(await cluster.fire('sync')).toMatchObject([
      { status: 'succeeded' },
      { status: 'skipped', reason: 'paused' },
    ]);
    expect(await cluster.fire('sync', { items: [1] })).toMatchObject([{ status: 'succeeded' }]);
  });
});

describe('an idempotency key', () => {
  scenario('joins the first trigger: at once, while it runs, and after a deploy', async (cluster) => {
    const declared = job('sync', { shardingTotalCount: 2 }, cluster.takes(2));
    const [a, b] = await cluster.addMany(2, declared);
    const options = { idempotencyKey: 'invoice/7 ü' };
    const triggers = await Promise.all([a, b].map(({ operations }) => operations.trigger('sync', options)));
    await cluster.to(1);
    triggers.push(await cluster.operations.trigger('sync', { ...options, parameter: 'ignored' }));
    await cluster.deploy([a, b], declared);
    await cluster.advance(2 * MINUTE);
    const last = await cluster.operations.trigger('sync', options);
    expect(new Set([...triggers, last].map(({ id, scheduledTime }) => `${id} ${+scheduledTime}`)).size).toBe(1);
    expect(await cluster.until(last.result())).toMatchObject([{ status: 'succeeded' }, { status: 'succeeded' }]);
    expect(cluster.runs()).toHaveLength(2);
  });

  scenario('belongs to one job', async (cluster) => {
    await cluster.add([job('one'), job('two')]);
    for (const name of ['one', 'two']) await cluster.fire(name, { idempotencyKey: 'same' });
    expect(cluster.runs()).toHaveLength(2);
  });
});

describe('a back-fill', () => {
  const daily = { cron: '0 0 9 * * ?', timeZone: 'Asia/Shanghai', shardingTotalCount: 2 };
  const days = { from: dateAt(HOUR - 3 * DAY), to: dateAt(HOUR - DAY) };
  const times = range(HOUR - 3 * DAY, HOUR - DAY, DAY);

  scenario('lists its fire times in a dry run, and otherwise runs each, oldest first', async (cluster) => {
    await cluster.addMany(2, job('daily', daily, cluster.takes(1)));
    const preview = await cluster.operations.backfill('daily', { ...days, dryRun: true });
    await cluster.advance(5);
    expect([preview.fireTimes.map(secondOf), preview.triggers, cluster.runs()]).toEqual([times, [], []]);
    const { triggers } = await cluster.operations.backfill('daily', days);
    await cluster.until(triggers.at(-1)!.result());
    expect([cluster.times('daily', 0), cluster.times('daily', 1)]).toEqual([times, times]);
  });

  scenario('with a key, repeated over a wider range, runs only the new times', async (cluster) => {
    await cluster.add(job('daily', daily));
    await cluster.operations.backfill('daily', { ...days, to: days.from, idempotencyKey: 'fix' });
    await cluster.advance(5);
    await cluster.operations.backfill('daily', { ...days, idempotencyKey: 'fix' });
    await cluster.advance(5);
    expect(cluster.times('daily', 0)).toEqual(times);
  });

  scenario('of the most firings allowed runs in order through a crash', async (cluster) => {
    const declared = job('sync', { cron: '0 * * * * ?', failover: true }, cluster.takes(0.01));
    const instances = await cluster.addMany(2, declared);
    const { triggers } = await cluster.operations.backfill('sync', { from: dateAt(-1000 * MINUTE), to: dateAt(-1) });
    await cluster.to(5);
    await cluster.crash(instances.find(({ name }) => name === cluster.runs()[0]!.on)!);
    await cluster.until(triggers.at(-1)!.result());
    const first = cluster.runs().filter(({ context }) => context.attempt === 1);
    expect(first.map(({ time }) => time)).toEqual(range(-1000 * MINUTE, -MINUTE, MINUTE));
  });
});

describe('cancel', () => {
  scenario(
    'aborts chosen shards, then the rest, and neither a retry nor the next firing is affected',
    async (cluster) => {
      const options = { cron: EVERY_10_SECONDS, shardingTotalCount: 3, retry: { attempts: 3 } };
      await cluster.addMany(2, job('sync', options, cluster.takes(8)));
      expect(await cluster.operations.cancel('sync')).toBe(0);
      await cluster.to(11);
      expect(await cluster.operations.cancel('sync', { items: [1] })).toBe(1);
      await cluster.to(12);
      expect(await cluster.operations.cancel('sync')).toBe(2);
      await cluster.to(29);
      expect([0, 1, 2].map((item) => cluster.runs('sync', item)[0]!.end)).toEqual([12, 11, 12]);
      expect(cluster.runs()[0]!.context.signal.reason?.kind).toBe('cancelled');
      expect(cluster.story('sync', 1)).toEqual(['10 cancelled', '20 succeeded']);
    },
  );

  scenario('ends a slot that waits for its retry', async (cluster) => {
    const retry = { attempts: 3, backoffMilliseconds: 60_000 };
    await cluster.add(job('sync', { retry }, () => Promise.reject(new Error('boom'))));
    const trigger = await cluster.operations.trigger('sync');
    await cluster.to(1);
    expect(await cluster.operations.cancel('sync')).toBe(1);
    expect(await cluster.until(trigger.result())).toMatchObject([{ status: 'cancelled' }]);
    expect(cluster.now).toBeLessThan(2);
  });

  scenario('withdraws a queued request at once, a running one by its signal, and no other', async (cluster) => {
    await cluster.addMany(2, job('sync', { shardingTotalCount: 2 }, cluster.takes(10)));
    const trigger = (parameter: string) => cluster.operations.trigger('sync', { parameter });
    const [running, queued, kept] = [await trigger('running'), await trigger('queued'), await trigger('kept')];
    await cluster.to(1);
    for (const { id, result } of [queued, running]) {
      expect(await cluster.operations.cancel('sync', { requestId: id })).toBe(2);
      expect(await cluster.until(result())).toMatchObject([{ status: 'cancelled' }, { status: 'cancelled' }]);
    }
    expect(cluster.now).toBe(1);
    expect(await cluster.operations.queued('sync')).toMatchObject([{ id: kept.id }]);
    await cluster.until(kept.result());
    expect(cluster.runs('sync', 0).map(({ context }) => context.jobParameter)).toEqual(['running', 'kept']);
    expect(await cluster.operations.cancel('sync', { requestId: kept.id })).toBe(0);
  });

  scenario('withdraws a request while no instance is alive', async (cluster) => {
    await cluster.stop(await cluster.add(job('sync')));
    const { id, result } = await cluster.operations.trigger('sync');
    await cluster.operations.cancel('sync', { requestId: id });
    expect(await cluster.until(result())).toMatchObject([{ status: 'cancelled' }]);
    await cluster.add(job('sync'));
    await cluster.advance(5);
    expect(cluster.runs()).toEqual([]);
  });

  scenario('does not let a cancelled run fail over', async (cluster) => {
    const declared = job('sync', { failover: true }, () => cluster.sleep(30));
    const a = await cluster.add(declared);
    const trigger = await cluster.operations.trigger('sync');
    await cluster.to(1);
    await cluster.add(declared);
    await cluster.operations.cancel('sync');
    await cluster.crash(a);
    expect(await cluster.until(trigger.result())).toMatchObject([{ status: 'cancelled' }]);
    expect(cluster.runs()).toHaveLength(1);
  });
});

describe('finished requests', () => {
  scenario('are remembered for an hour, or a week with a key, and then leave the tree', async (cluster) => {
    await cluster.add(job('sync'));
    const plain = await cluster.operations.trigger('sync');
    const keyed = await cluster.operations.trigger('sync', { idempotencyKey: 'once' });
    const rememberedAt = async (second: number): Promise<boolean[]> => {
      cluster.stepTo(second);
      await cluster.advance(2);
      const asked = await Promise.allSettled([plain, keyed].map(({ id }) => cluster.operations.outcomes('sync', id)));
      return asked.map(({ status }) => status === 'fulfilled');
    };
    await cluster.advance(1);
    expect(await rememberedAt(59 * MINUTE)).toEqual([true, true]);
    expect(await rememberedAt(62 * MINUTE)).toEqual([false, true]);
    expect(await rememberedAt(7 * DAY - MINUTE)).toEqual([false, true]);
    expect(await rememberedAt(7 * DAY + 2 * MINUTE)).toEqual([false, false]);
    expect(cluster.paths(/(firings|queue)\//)).toEqual([]);
    await cluster.fire('sync', { idempotencyKey: 'once' });
    expect(cluster.runs()).toHaveLength(3);
  });

  scenario('beyond the newest thousand are forgotten within minutes', async (cluster) => {
    await cluster.add(job('sync'));
    for (let count = 0; count < 1050; count++) await cluster.fire('sync');
    await cluster.advance(3 * MINUTE);
    expect(cluster.paths(/firings\/[^/]+$/)).toHaveLength(1000);
  });
});

describe('a lost reply', () => {
  scenario('does not keep a withdrawn slot from being recorded', async (cluster) => {
    await cluster.stop(await cluster.add(job('sync')));
    const { id } = await cluster.operations.trigger('sync');
    const session = await cluster.client.engine.session();
    const create = session.create.bind(session);
    jest.spyOn(session, 'create').mockImplementation(async (...call) => {
      const result = await create(...call);
      if (typeof result === 'object') throw new ReplyLostError();
      return result;
    });
    expect(await cluster.operations.cancel('sync', { requestId: id })).toBe(1);
    expect(cluster.outcomes()).toMatchObject([{ firingId: id, status: 'cancelled' }]);
  });
});
