import { describe, expect, it } from '@jest/globals';
import type { JobOperations } from '../../libs/elasticjob/src/operations/job-operations.js';
import { dateAt, DAY, EVERY_10_SECONDS, everySlot, job, range, scenario, withCluster } from './cluster.js';

const sync = job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 });
const handlers = [job('report')];

describe('pausing', () => {
  scenario('a job lets its run finish, records the times skipped, and resumes at the next', async (cluster) => {
    await cluster.add(job('sync', { cron: EVERY_10_SECONDS }, cluster.takes(3)));
    await cluster.to(11);
    await cluster.operations.pause('sync');
    await cluster.to(35);
    expect(await cluster.operations.list()).toMatchObject([{ status: 'paused', nextFireTime: undefined }]);
    await cluster.operations.resume('sync');
    await cluster.to(45);
    expect(cluster.story()).toEqual(['10 succeeded', '20 skipped', '30 skipped', '40 succeeded']);
  });

  it.each([9.7, 9.75, 9.9, 10])('at %d s never cuts a firing in half, whatever the clocks say', (second) =>
    withCluster(async (cluster) => {
      for (const skew of [0, 400, -400])
        await cluster.add(job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 3 }), { skew });
      await cluster.to(second);
      await cluster.operations.pause('sync');
      await cluster.to(25);
      expect([[], everySlot([10], 3)]).toContainEqual(cluster.slots());
    }),
  );

  scenario('a shard lasts through a deploy and leaves the others running', async (cluster) => {
    const old = await cluster.addMany(2, sync);
    await cluster.operations.pause('sync', { items: [1] });
    await cluster.deploy(old, sync);
    await cluster.to(15);
    await cluster.operations.resume('sync', { items: [1] });
    await cluster.to(21);
    expect(cluster.slots()).toEqual(['10:0/2', '20:0/2', '20:1/2']);
  });

  scenario('a job that is declared disabled starts on resume, and goes on after a deploy', async (cluster) => {
    const declared = job('sync', { cron: EVERY_10_SECONDS, disabled: true });
    const a = await cluster.add(declared);
    await cluster.to(15);
    await cluster.operations.resume('sync');
    await cluster.deploy([a], declared);
    await cluster.to(21);
    expect(cluster.times()).toEqual([20]);
  });

  scenario('an instance, or one job on it, moves the shards until it is resumed', async (cluster) => {
    const [a] = await cluster.addMany(2, [sync, job('other', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 })]);
    const placesAt = async (time: number): Promise<string[]> => {
      await cluster.to(time + 1);
      return [cluster.placesAt(time, 'sync'), cluster.placesAt(time, 'other')];
    };
    await cluster.operations.pauseInstance(a.id);
    expect(await placesAt(10)).toEqual(['bb', 'bb']);
    expect(await cluster.operations.instances()).toMatchObject([
      { id: a.id, paused: true },
      { paused: false, shards: { sync: [0, 1], other: [0, 1] } },
    ]);
    await cluster.operations.resumeInstance(a.id);
    await cluster.operations.pauseInstance(a.id, { job: 'sync' });
    expect(await placesAt(20)).toEqual(['bb', 'ab']);
    await cluster.operations.resumeInstance(a.id, { job: 'sync' });
    expect(await placesAt(30)).toEqual(['ab', 'ab']);
  });
});

describe('editing', () => {
  scenario('cron, zone and parameter apply from the next firing, and reset undoes them', async (cluster) => {
    await cluster.addMany(2, sync);
    await cluster.to(11);
    await cluster.operations.update('sync', { cron: '5/10 * * * * ?', timeZone: 'GMT+8', jobParameter: 'edited' });
    await cluster.to(26);
    expect(cluster.runs().at(-1)!.context).toMatchObject({ timeZone: 'GMT+8', jobParameter: 'edited' });
    await cluster.operations.reset('sync', ['cron']);
    expect((await cluster.operations.get('sync')).edited.sort()).toEqual(['jobParameter', 'timeZone']);
    expect(await cluster.operations.reset('sync')).toEqual(sync.settings);
    await cluster.to(36);
    expect(cluster.slots()).toEqual(everySlot([10, 15, 25, 30], 2));
  });

  scenario('concurrent edits of different fields all stand', async (cluster) => {
    const [a, b] = await cluster.addMany(2, sync);
    await Promise.all([
      a.operations.update('sync', { description: 'a' }),
      b.operations.update('sync', { jobParameter: 'b' }),
      cluster.operations.update('sync', { retry: { attempts: 3 } }),
      a.operations.update('sync', { retry: { jitter: 0 } }),
      b.operations.pause('sync'),
    ]);
    expect(await cluster.operations.get('sync')).toMatchObject({
      paused: true,
      settings: { description: 'a', jobParameter: 'b', retry: { attempts: 3, jitter: 0 } },
    });
  });

  scenario('of two edits on one revision, one is refused', async (cluster) => {
    const instances = await cluster.addMany(2, sync);
    const { revision } = await cluster.operations.get('sync');
    const results = await Promise.allSettled(
      instances.map(({ operations, name }) => operations.update('sync', { description: name }, { revision })),
    );
    expect(results).toMatchObject([{ status: 'fulfilled' }, { reason: { code: 'CONFLICT' } }]);
    expect((await cluster.operations.get('sync')).description).toBe('a');
  });

  scenario('a dry run shows the result and changes nothing', async (cluster) => {
    await cluster.add(sync);
    const before = cluster.store.dump();
    const preview = await cluster.operations.update('sync', { cron: null }, { dryRun: true });
    expect(preview.cron).toBeUndefined();
    expect(cluster.store.dump()).toEqual(before);
  });

  scenario('each change is audited under its actor', async (cluster) => {
    await cluster.add(sync);
    await cluster.operations.as('night shift').pause('sync');
    await cluster.operations.resume('sync');
    expect(cluster.events.filter(({ type }) => type === 'operation')).toMatchObject([
      { operation: 'pause', actor: 'night shift', jobName: 'sync' },
      { operation: 'resume', actor: 'application' },
    ]);
  });
});

describe('looking', () => {
  scenario('get and history show the current run and the last outcome of each shard', async (cluster) => {
    const run = ({ shardingItem }: { shardingItem: number }) =>
      shardingItem === 0 ? cluster.sleep(5) : Promise.reject(new Error('boom'));
    const [a, b] = await cluster.addMany(2, job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 }, run));
    await cluster.to(11);
    expect(await cluster.operations.get('sync')).toMatchObject({
      status: 'failing',
      leader: a.id,
      nextFireTime: +dateAt(20),
      shards: [
        { state: 'running', instanceId: a.id },
        { state: 'idle', instanceId: b.id, lastOutcome: { status: 'failed' } },
      ],
    });
    expect((await cluster.operations.history()).rows.map(({ status }) => status).sort()).toEqual(['failed', 'running']);
    expect((await cluster.operations.history('sync', { status: 'failed' })).rows).toMatchObject([{ shardingItem: 1 }]);
  });

  scenario('a job whose instances are all gone shows as overdue after its fire time', async (cluster) => {
    await cluster.crash(await cluster.add(sync));
    expect(await cluster.operations.list()).toMatchObject([{ status: 'no-instances' }]);
    await cluster.to(15);
    expect(await cluster.operations.list()).toMatchObject([{ status: 'overdue', overdueSince: +dateAt(10) }]);
  });

  scenario('a dump has every node of the job, and no secret', async (cluster) => {
    await cluster.add(job('sync', { jobParameter: 'password=hunter2', props: { apiKey: 'hunter3' } }));
    const dump = await cluster.operations.dump('sync');
    expect(Object.keys(dump)).toHaveLength(cluster.paths(/^\/sync/).length);
    expect(JSON.stringify(dump)).not.toContain('hunter');
  });

  scenario('a job can be named by its class', async (cluster) => {
    class SyncJob {}
    const a = await cluster.add(sync, { nameOfClass: (given) => (given === SyncJob ? 'sync' : undefined) });
    expect((await a.operations.get(SyncJob)).name).toBe('sync');
  });
});

describe('bad input', () => {
  const day = { from: dateAt(-DAY), to: dateAt(0) };
  const wrong = <Wanted>(value: unknown) => value as Wanted;
  const byName = [
    'get',
    'history',
    'trigger',
    'queued',
    'cancel',
    'pause',
    'resume',
    'reset',
    'remove',
    'dump',
  ] as const;
  const refusals: Record<string, ((jobs: JobOperations) => Promise<unknown>)[]> = {
    JOB_NOT_FOUND: [
      ...byName.map((method) => (jobs: JobOperations) => jobs[method]('nobody')),
      ...['', '..', 'a/b', '_cluster', undefined, class Stranger {}].map(
        (name) => (jobs: JobOperations) => jobs.get(wrong(name)),
      ),
      (jobs) => jobs.update('nobody', {}),
      (jobs) => jobs.backfill('nobody', day),
      (jobs) => jobs.outcomes('nobody', 'id'),
    ],
    INVALID_ARGUMENT: [
      ...[[2], [-1], [0.5], [], '0'].flatMap((items) =>
        (['trigger', 'pause', 'resume', 'cancel'] as const).map(
          (method) => (jobs: JobOperations) => jobs[method]('sync', { items: wrong(items) }),
        ),
      ),
      (jobs) => jobs.trigger('sync', { parameter: wrong(7) }),
      (jobs) => jobs.trigger('sync', { idempotencyKey: '' }),
      (jobs) => jobs.trigger('sync', { scheduledTime: new Date(NaN) }),
      (jobs) => jobs.trigger('sync', { scheduledTime: wrong('2030-01-01') }),
      (jobs) => jobs.trigger('sync', wrong({ item: [0] })),
      (jobs) => jobs.trigger('sync', wrong('a parameter')),
      (jobs) => jobs.pause('sync', wrong({ item: 0 })),
      (jobs) => jobs.cancel('sync', wrong({ id: 'run-1' })),
      (jobs) => jobs.cancel('sync', { items: [0], requestId: 'run-1' }),
      (jobs) => jobs.backfill('sync', { from: day.to, to: day.from }),
      (jobs) => jobs.backfill('sync', wrong(undefined)),
      (jobs) => jobs.backfill('sync', wrong({ from: dateAt(-20), to: dateAt(0), dryrun: true })),
      (jobs) => jobs.backfill('child', day),
      (jobs) => jobs.update('sync', { cron: 'often' }),
      (jobs) => jobs.update('sync', { timeZone: 'Mars/Olympus' }),
      (jobs) => jobs.update('sync', { shardingTotalCount: 0 }),
      (jobs) => jobs.update('sync', { shardingItemParameters: '5=A' }),
      (jobs) => jobs.update('sync', wrong({ corn: '@daily' })),
      (jobs) => jobs.update('sync', { props: { 'script.command.line': 'true' } }),
      (jobs) => jobs.update('sync', { cron: null, dependsOn: ['nobody'] }),
      (jobs) => jobs.reset('sync', wrong(['corn'])),
      (jobs) => jobs.upsert('a/b', { handler: 'report' }),
      (jobs) => jobs.upsert('tenant', { handler: 'nobody' }),
      (jobs) => jobs.upsert('tenant', wrong(undefined)),
      (jobs) => jobs.upsert('tenant', { handler: 'report', cron: 'often' }),
    ],
    LIMIT_EXCEEDED: [
      (jobs) => jobs.trigger('sync', { parameter: 'x'.repeat(16_385) }),
      (jobs) => jobs.update('sync', { jobParameter: 'é'.repeat(8193) }),
      (jobs) => jobs.update('sync', { shardingTotalCount: 10_001 }),
      (jobs) => jobs.backfill('sync', day),
    ],
    REQUEST_NOT_FOUND: [
      (jobs) => jobs.outcomes('sync', 'run-1'),
      (jobs) => jobs.outcomes('sync', '../shards'),
      (jobs) => jobs.cancel('sync', { requestId: 'run-1' }),
    ],
    INSTANCE_NOT_FOUND: [(jobs) => jobs.pauseInstance('nobody'), (jobs) => jobs.resumeInstance('../stamp')],
    CONFLICT: [(jobs) => jobs.remove('sync'), (jobs) => jobs.upsert('sync', { handler: 'report' })],
    UNSUPPORTED: [(jobs) => jobs.reset('made')],
  };

  for (const [code, calls] of Object.entries(refusals)) {
    scenario(`is refused with ${code}, and changes nothing`, async (cluster) => {
      await cluster.add([sync, job('child', { dependsOn: 'sync' })], { handlers });
      await cluster.operations.upsert('made', { handler: 'report' });
      await cluster.advance(1);
      const before = cluster.store.dump();
      const answers: string[] = [];
      for (const call of calls) {
        const answer = await call(cluster.operations).then(
          () => 'accepted',
          (error: { code?: string; message: string }) => error.code ?? error.message,
        );
        if (answer !== code) answers.push(`${answer}: ${String(call)}`);
      }
      expect(answers).toEqual([]);
      expect(cluster.store.dump()).toEqual(before);
    });
  }

  scenario('an operation without a registry is refused, not left waiting', async (cluster) => {
    const a = await cluster.add(sync);
    await cluster.stop(a);
    await cluster.crash(cluster.client);
    for (const { operations } of [a, cluster.client]) {
      await expect(cluster.until(operations.trigger('sync'))).rejects.toMatchObject({ code: 'REGISTRY_UNAVAILABLE' });
    }
  });
});

describe('jobs made at run time', () => {
  scenario('survive a restart of everything, and run only where their handler is', async (cluster) => {
    await cluster.add(sync);
    await cluster.stop(await cluster.add([], { handlers }));
    await cluster.operations.upsert({
      name: 'tenant',
      handler: 'report',
      cron: EVERY_10_SECONDS,
      jobParameter: 'acme',
    });
    await cluster.add([], { handlers });
    await cluster.to(11);
    expect(cluster.runs('tenant')).toMatchObject([{ on: 'c', time: 10, context: { jobParameter: 'acme' } }]);
  });

  scenario('take new settings and a new handler from a second upsert, and keep a pause', async (cluster) => {
    await cluster.add([], { handlers });
    await cluster.add([], { handlers: [job('invoice')] });
    await cluster.operations.upsert('tenant', { handler: 'report', cron: EVERY_10_SECONDS, jobParameter: 'old' });
    await cluster.to(11);
    await cluster.operations.pause('tenant');
    await cluster.operations.upsert('tenant', { handler: 'invoice', cron: EVERY_10_SECONDS });
    await cluster.to(21);
    await cluster.operations.resume('tenant');
    await cluster.to(31);
    expect(cluster.runs()).toMatchObject([
      { time: 10, on: 'a' },
      { time: 30, on: 'b', context: { jobParameter: '' } },
    ]);
  });

  scenario('can be made by every replica at once, and triggered at once', async (cluster) => {
    const instances = await cluster.addMany(3, [], { handlers });
    await Promise.all(instances.map(({ operations }) => operations.upsert('tenant', { handler: 'report' })));
    expect(await cluster.fire('tenant')).toMatchObject([{ status: 'succeeded' }]);
    expect(cluster.paths(/state-\w+$/)).toHaveLength(1);
  });

  scenario('are removed once their run is over, with their requests, and can be made anew', async (cluster) => {
    await cluster.addMany(2, [], { handlers: [job('report', {}, cluster.takes(5))] });
    const upsert = () => cluster.operations.upsert('tenant', { handler: 'report', cron: EVERY_10_SECONDS });
    await upsert();
    await cluster.to(11);
    const queued = (await cluster.operations.trigger('tenant')).result().catch((error: unknown) => error);
    await cluster.until(cluster.operations.remove('tenant'));
    expect([cluster.now, cluster.story()]).toEqual([15, ['10 succeeded']]);
    expect(await cluster.until(queued)).toMatchObject({ code: 'JOB_NOT_FOUND' });
    await cluster.to(25);
    expect(cluster.paths(/tenant/)).toEqual([]);
    await upsert();
    await cluster.to(31);
    expect(cluster.times()).toEqual([10, 30]);
  });

  scenario('can be removed and made again without a pause between', async (cluster) => {
    await cluster.addMany(2, [], { handlers });
    for (const round of range(1, 5)) {
      await cluster.operations.upsert('tenant', { handler: 'report', jobParameter: `${round}` });
      expect(await cluster.fire('tenant')).toMatchObject([{ status: 'succeeded' }]);
      await cluster.operations.remove('tenant');
    }
    await cluster.advance(5);
    expect(cluster.paths(/tenant/)).toEqual([]);
  });

  scenario('can remove themselves, if the handler does not wait for that', async (cluster) => {
    let removed: Promise<void> | undefined;
    const once = job('report', {}, ({ jobName }) => void (removed = cluster.operations.remove(jobName)));
    await cluster.addMany(2, [], { handlers: [once] });
    await cluster.operations.upsert('reminder', { handler: 'report', cron: EVERY_10_SECONDS });
    await cluster.to(25);
    await removed;
    expect([cluster.story(), cluster.paths(/reminder/)]).toEqual([['10 succeeded'], []]);
  });

  scenario('are taken over by code that declares their name, with no firing lost or repeated', async (cluster) => {
    const old = await cluster.addMany(2, [], { handlers });
    await cluster.operations.upsert('sync', { handler: 'report', cron: EVERY_10_SECONDS, shardingTotalCount: 2 });
    await cluster.to(11);
    const declaring = await cluster.deploy(old, sync, { handlers });
    await cluster.to(21);
    expect(cluster.slots()).toEqual(everySlot([10, 20], 2));
    await cluster.deploy(declaring, [], { handlers });
    await cluster.until(cluster.operations.remove('sync'));
    await cluster.advance(5);
    expect(cluster.paths(/sync/)).toEqual([]);
  });

  scenario('a job that left the code can be removed', async (cluster) => {
    await cluster.deploy([await cluster.add(sync)], []);
    await cluster.until(cluster.operations.remove('sync'));
    expect([await cluster.operations.list(), cluster.paths(/sync/)]).toEqual([[], []]);
  });
});
