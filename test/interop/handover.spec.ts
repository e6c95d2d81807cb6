import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { isJavaInstance } from '../../libs/elasticjob/src/compat/java-paths.js';
import { deferred } from '../../libs/elasticjob/src/support/waiting.js';
import { eventually, EVERY_SECOND, Shop } from './shop.js';

/** Their moments are spread evenly over the second. */
const ROUNDS = Number(process.env.HANDOVERS ?? 2);

const shop = Shop.open();
const timeOf = ({ context }) => context.scheduledTime.getTime();
const atLeast = (count, runs) => eventually(() => expect(runs().length).toBeGreaterThanOrEqual(count));
const logged = (pattern) => eventually(() => expect(shop.logs).toContainEqual(expect.stringMatching(pattern)));

/** Resolves after this many fire times of a one-second cron have passed in Java. */
async function letFire(count) {
  const jobName = `clock-${Date.now()}`;
  await shop.java.schedule({ jobName, cron: EVERY_SECOND, shardingTotalCount: 1 });
  await atLeast(count, () => shop.java.runsOf(jobName));
}

describe('on a one-second cron', () => {
  it("a job goes from Java to us with Java's config and pauses, and back", async () => {
    const config = {
      jobName: 'sync',
      cron: EVERY_SECOND,
      shardingTotalCount: 3,
      shardingItemParameters: '0=A,1=B,2=C',
    };
    const java = await shop.anotherJava();
    await java.schedule(config);
    await java.call('shards.disable', 'sync', '2');
    const job = shop.job('sync', { cron: '0 0 9 * * ?' });
    await Promise.all([shop.node([job]), shop.node([job])]);
    await logged(/"sync" stands by while Java ElasticJob runs it/);
    await atLeast(java.runs.length + 4, () => java.runs);
    expect(shop.runs).toEqual([]);

    await java.stop();
    await atLeast(6, () => shop.runs);
    const javaLast = java.runs.at(-1).start;
    expect(timeOf(shop.runs[0])).toBeGreaterThan(javaLast);
    expect(new Set(shop.runs.map(({ context }) => context.shardingParameter))).toEqual(new Set(['A', 'B']));

    await shop.java.schedule(config);
    await atLeast(4, () => shop.java.runsOf('sync'));
    const [javaId] = await shop.session.children('/sync/instances');
    const { createdAt } = await shop.session.exists(`/sync/instances/${javaId}`);
    // Java's schedule starts after its node is there.
    expect(Math.max(...shop.runs.map(timeOf))).toBeLessThanOrEqual(createdAt);
    expect(shop.java.runsOf('sync').map(({ context }) => context.shardingItem)).not.toContain(2);
    expect(await shop.operations.get('sync')).toMatchObject({ runtime: 'java', instanceIds: [javaId] });
  });

  it('no fire time runs twice, at whatever moment the job changes hands', async () => {
    await shop.node([shop.job('turns', { cron: EVERY_SECOND })]);
    const starts = { Node: () => shop.runs, Java: () => shop.java.runsOf('turns') };
    const gaps = { Node: [], Java: [] };
    const change = async (from, to, act) => {
      await act();
      await atLeast(starts[to]().length + 1, starts[to]);
      await eventually(() => expect(starts[to]().at(-1).start).toBeGreaterThan(starts[from]().at(-1).start));
      const last = starts[from]().at(-1).start;
      gaps[to].push(starts[to]().find(({ start }) => start > last).start - last);
    };
    await atLeast(1, starts.Node);
    for (let round = 0; round < ROUNDS; round++) {
      const phase = () => sleep((1000 * (round + 0.5)) / ROUNDS + 1000 - (Date.now() % 1000));
      await phase();
      const stoodBy = shop.runs.length;
      await change('Node', 'Java', () =>
        shop.java.schedule({ jobName: 'turns', cron: EVERY_SECOND, shardingTotalCount: 1 }),
      );
      const [javaId] = (await shop.session.children('/turns/instances')).filter(isJavaInstance);
      const { createdAt } = await shop.session.exists(`/turns/instances/${javaId}`);
      for (const run of shop.runs.slice(stoodBy)) expect(timeOf(run)).toBeLessThanOrEqual(createdAt);

      await phase();
      const [tookOver, leaving] = [shop.runs.length, Date.now()];
      await change('Java', 'Node', () => shop.java.shutdown('turns'));
      expect(timeOf(shop.runs[tookOver])).toBeGreaterThan(leaving);
    }
    for (const [to, each] of Object.entries(gaps))
      process.stderr.write(`To ${to}, milliseconds between two starts: ${each.join(' ')}\n`);
  }, 600_000);

  it.each([
    ['watches-runs', { monitorExecution: true, failover: false }],
    ['fails-over', { monitorExecution: true, failover: true }],
    ['ignores-runs', { monitorExecution: false, failover: false }],
  ])('a returning Java that %s waits for our running shard', async (jobName, options) => {
    const gate = deferred();
    const config = { cron: EVERY_SECOND, shardingTotalCount: 2, ...options };
    const job = shop.job(jobName, config, ({ shardingItem }) => (shardingItem === 1 ? gate.promise : undefined));
    await shop.node([job]);
    await shop.node([job]);
    shop.afterwards(gate.resolve);
    await shop.shownAs(jobName, 'OK');
    await eventually(() => expect(shop.runs.map(({ context }) => context.shardingItem)).toContain(1));

    await shop.java.schedule({ jobName, ...config });
    await letFire(3);
    expect(shop.java.runsOf(jobName)).toEqual([]);
    gate.resolve();
    await atLeast(2, () => shop.java.runsOf(jobName));
    expect(shop.java.runsOf(jobName)[0].start).toBeGreaterThanOrEqual(Math.max(...shop.runs.map(({ end }) => end)));
  });

  it('we wait for a run that outlasts its Java instance', async () => {
    await shop.java.schedule({ jobName: 'slow', cron: EVERY_SECOND, shardingTotalCount: 1 }, { hold: true });
    await atLeast(1, () => shop.java.runsOf('slow'));
    await shop.node([shop.job('slow', { cron: EVERY_SECOND })]);
    await shop.java.shutdown('slow');
    await logged(/waits for Java ElasticJob to finish shard 0/);
    await letFire(2);
    expect(shop.runs).toEqual([]);
    await shop.java.release();
    await atLeast(1, () => shop.runs);
    expect(shop.runs[0].start).toBeGreaterThanOrEqual(shop.java.runsOf('slow')[0].end);
  });

  it('we take over from a Java that is killed in a run, and say what it left unfinished', async () => {
    const java = await shop.anotherJava(4000);
    await java.schedule(
      { jobName: 'killed', cron: EVERY_SECOND, shardingTotalCount: 1, failover: true },
      { hold: true },
    );
    await atLeast(1, () => java.runs);
    await shop.node([shop.job('killed', {})], { regCenter: { ...shop.registry, sessionTimeoutMilliseconds: 4000 } });
    await java.kill();
    const killedAt = Date.now();
    await atLeast(1, () => shop.runs);
    expect(timeOf(shop.runs[0])).toBeGreaterThan(killedAt);
    await logged(/left shard 0 unfinished/);
    expect((await shop.session.get('/killed/sharding/0/running'))?.data).toBeFalsy();
  });

  it('we repeat nothing that Java served while none of our instances was alive', async () => {
    const job = shop.job('away', { cron: EVERY_SECOND, misfire: 'all' });
    const first = await shop.node([job]);
    await shop.shownAs('away', 'OK');
    await first.close();
    await shop.java.schedule({ jobName: 'away', cron: EVERY_SECOND, shardingTotalCount: 1 });
    await atLeast(2, () => shop.java.runsOf('away'));
    await shop.java.shutdown('away');
    const leftAt = Date.now();
    shop.runs.length = 0;
    await shop.node([job]);
    await atLeast(1, () => shop.runs);
    expect(timeOf(shop.runs[0])).toBeGreaterThan(leftAt);
  });
});
