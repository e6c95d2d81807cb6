import { describe, expect } from '@jest/globals';
import { NonRetryableError, type ShardingContexts } from 'nestjs-elasticjob';
import { EVERY_10_SECONDS, HOUR, job, MINUTE, range, scenario, secondOf } from './cluster.js';

const fail = (): Promise<void> => Promise.reject(new Error('boom'));

describe('timeouts', () => {
  scenario('abort the signal, and the attempt may be retried', async (cluster) => {
    const retry = { attempts: 2, jitter: 0 };
    await cluster.add(job('sync', { timeoutMilliseconds: 3000, retry }, cluster.takes(HOUR)));
    expect(await cluster.fire('sync')).toMatchObject([{ status: 'timed-out', attempt: 2 }]);
    expect(cluster.runs()).toMatchObject([{ end: 3 }, { start: 4, end: 7 }]);
    expect(cluster.runs()[0]!.context.signal.reason?.kind).toBe('timeout');
  });

  scenario('leave the shard with a handler that ignores them, and report it overdue', async (cluster) => {
    await cluster.addMany(
      2,
      job('sync', { cron: EVERY_10_SECONDS, timeoutMilliseconds: 3000 }, () => cluster.sleep(25)),
    );
    await cluster.to(34);
    expect(cluster.runs()).toHaveLength(1);
    expect(cluster.problems('overdue')).toHaveLength(1);
    expect((await cluster.operations.get('sync')).shards).toMatchObject([{ run: { overdue: true } }]);
    await cluster.to(36);
    expect(cluster.story()[0]).toBe('10 succeeded');
  });

  const warnings = [
    ['its threshold', { warnAfterMilliseconds: 20_000 }, 80],
    ['five periods', {}, 6 * MINUTE],
  ] as const;
  for (const [limit, options, second] of warnings) {
    scenario(`a run that outlasts ${limit} is reported once, and goes on`, async (cluster) => {
      await cluster.add(job('sync', { cron: '0 * * * * ?', ...options }, cluster.takes(second)));
      await cluster.to(second - 1);
      expect(cluster.problems('overdue')).toEqual([]);
      await cluster.to(second + 61);
      expect([cluster.problems('overdue').length, cluster.story()[0]]).toEqual([1, '60 succeeded']);
    });
  }
});

describe('retries', () => {
  scenario('repeat only the shard that failed, with a back-off that doubles up to its limit', async (cluster) => {
    const retry = { attempts: 5, backoffMilliseconds: 1000, maxBackoffMilliseconds: 5000, jitter: 0 };
    await cluster.addMany(
      3,
      job('sync', { shardingTotalCount: 8, retry }, ({ shardingItem }) => shardingItem === 5 && fail()),
    );
    expect((await cluster.fire('sync'))[5]).toMatchObject({ status: 'failed', attempt: 5, final: true });
    expect(cluster.runs('sync', 5).map(({ start }) => start)).toEqual([0, 1, 3, 7, 12]);
    expect(cluster.runs()).toHaveLength(12);
  });

  scenario('are spread by jitter, and never later than the back-off', async (cluster) => {
    await cluster.add(job('sync', { shardingTotalCount: 8, retry: { attempts: 2, jitter: 0.5 } }, fail));
    await cluster.fire('sync');
    const starts = cluster.runs().flatMap(({ start, context }) => (context.attempt === 2 ? [start] : []));
    expect(new Set(starts).size).toBeGreaterThan(4);
    expect(starts.filter((start) => start < 0.5 || start > 1)).toEqual([]);
  });

  scenario('are not used on an error that declines them', async (cluster) => {
    await cluster.add(job('sync', { retry: { attempts: 3 } }, () => Promise.reject(new NonRetryableError('bad row'))));
    expect(await cluster.fire('sync')).toMatchObject([{ status: 'failed', attempt: 1 }]);
  });

  scenario('keep their time through a deploy, which does not wait for them', async (cluster) => {
    const retry = { attempts: 2, backoffMilliseconds: 60_000, jitter: 0 };
    const declared = job('sync', { retry }, ({ attempt }) => attempt === 1 && fail());
    const a = await cluster.add(declared);
    const trigger = await cluster.operations.trigger('sync');
    await cluster.deploy([a], declared);
    expect(cluster.now).toBeLessThan(1);
    await cluster.until(trigger.result());
    expect(cluster.runs()).toMatchObject([{ on: 'a' }, { on: 'b', start: 60, context: { source: 'MANUAL' } }]);
  });

  scenario('keep the shard busy, so the fire times between are misfired', async (cluster) => {
    const retry = { attempts: 2, backoffMilliseconds: 25_000, jitter: 0 };
    await cluster.add(job('sync', { cron: EVERY_10_SECONDS, retry }, () => cluster.runs().length === 1 && fail()));
    await cluster.to(36);
    expect(cluster.story()).toEqual(['10 failed', '10 succeeded', '20 missed', '30 succeeded']);
  });

  scenario('whatever a handler throws is a failure of that run alone', async (cluster) => {
    const thrown: unknown[] = [undefined, null, 'text', Object.create(null), 7n, new Error('x'.repeat(2_000_000))];
    await cluster.add(
      job('sync', { shardingTotalCount: thrown.length }, ({ shardingItem }) => {
        throw thrown[shardingItem];
      }),
    );
    expect((await cluster.fire('sync')).map(({ status }) => status)).toEqual(thrown.map(() => 'failed'));
  });
});

describe('while a run goes on', () => {
  scenario('its progress and log show elsewhere, at one write a second', async (cluster) => {
    const a = await cluster.add(
      job('sync', {}, async ({ progress, log }) => {
        for (const done of range(1, 10_000)) {
          progress(done, 10_000, 'rows');
          log('row %d', done);
          if (done % 100 === 0) await cluster.sleep(0.1);
        }
      }),
    );
    const trigger = await cluster.operations.trigger('sync');
    await cluster.to(5);
    const { run } = (await cluster.operations.get('sync')).shards[0]!;
    expect(run!.progress!.done).toBeGreaterThan(4000);
    expect(run!.log).toContain(`row ${run!.progress!.done}`);
    await cluster.until(trigger.result());
    expect(a.calls.filter(({ write, path }) => write && path.includes('/live')).length).toBeLessThan(16);
    expect(cluster.paths(/live\//)).toEqual([]);
  });

  scenario('an endless stream moves when the cluster scales, and ends at shutdown', async (cluster) => {
    const stream = job('stream', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 }, async (_, control) => {
      while (!control.shouldYield()) await cluster.sleep(1);
    });
    const a = await cluster.add(stream);
    await cluster.to(25);
    const b = await cluster.add(stream);
    await cluster.to(35);
    expect(cluster.runs().filter(({ end }) => end === undefined)).toMatchObject([{ on: 'a' }, { on: 'b', item: 1 }]);
    await cluster.stop(a, b);
    expect(cluster.now).toBeLessThan(37);
  });
});

describe('listeners', () => {
  scenario('surround the shards of each instance, once per firing', async (cluster) => {
    const heard: string[] = [];
    const note = (what: string) => (firing: ShardingContexts) =>
      heard.push(
        `${what} ${secondOf(firing.scheduledTime)} at ${cluster.now}: ` +
          `${Object.values(firing.shardingItemParameters).join('')} ${firing.outcomes.length}`,
      );
    const listeners = [{ beforeJobExecuted: note('before'), afterJobExecuted: note('after') }];
    const options = { cron: EVERY_10_SECONDS, shardingTotalCount: 3, shardingItemParameters: ['A', 'B', 'C'] };
    const uneven = cluster.takes(({ shardingItem }) => shardingItem + 1);
    await cluster.addMany(2, job('sync', options, uneven, { listeners }));
    await cluster.to(15);
    expect(heard.sort()).toEqual([
      'after 10 at 12: B 1',
      'after 10 at 13: AC 2',
      'before 10 at 10: AC 0',
      'before 10 at 10: B 0',
    ]);
  });

  scenario('that throw, like subscribers that do, stop nothing', async (cluster) => {
    let heard = 0;
    const listeners = [{ beforeJobExecuted: fail, afterJobExecuted: fail }, { afterJobExecuted: () => heard++ }];
    const a = await cluster.add(job('sync', { cron: EVERY_10_SECONDS }, undefined, { listeners }));
    a.operations.events$.subscribe(() => {
      throw new Error('boom');
    });
    await cluster.to(21);
    expect([cluster.story(), heard]).toEqual([['10 succeeded', '20 succeeded'], 2]);
    expect(cluster.problems('listener-failed')).toHaveLength(4);
  });

  scenario('finish before their instance stops', async (cluster) => {
    const listeners = [{ afterJobExecuted: () => cluster.sleep(3) }];
    const a = await cluster.add(job('sync', { cron: EVERY_10_SECONDS }, cluster.takes(2), { listeners }));
    await cluster.to(11);
    await cluster.stop(a);
    expect(cluster.now).toBe(15);
  });

  scenario('that hang before a run are reported, and the slot can be cancelled', async (cluster) => {
    const listeners = [{ beforeJobExecuted: () => cluster.sleep(HOUR) }];
    await cluster.add(job('sync', { timeoutMilliseconds: 3000 }, undefined, { listeners }));
    await cluster.operations.trigger('sync');
    await cluster.to(10);
    expect(cluster.problems('overdue')).toHaveLength(1);
    await cluster.operations.cancel('sync');
    await cluster.advance(1);
    expect((await cluster.operations.get('sync')).shards).toMatchObject([{ state: 'idle' }]);
  });
});
