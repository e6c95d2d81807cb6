import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { sql } from 'kysely';
import { tracingOptionsSchema } from '../../libs/elasticjob/src/config/tracing-options.js';
import { openHistory } from '../../libs/elasticjob/src/history/open-history.js';
import { openStore } from '../../libs/elasticjob/src/history/sql/sql-history.js';
import { VirtualClock } from '../../libs/testing/src/virtual-clock.js';
import { FakeInstance, outcomeOf, startOf } from '../support/observed.js';
import { startMySql, startPostgres } from '../support/servers.js';
import { scratchFolder } from '../support/servers/server-process.js';
import { startTcpProxy } from '../support/tcp-proxy.js';

const NOW = Date.UTC(2030, 0, 15, 12);
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

async function startSqlite() {
  const folder = scratchFolder('sqlite');
  return { url: `jdbc:sqlite:${folder.path}/history.db`, port: 0, stop: () => folder.remove() };
}

/** Moves the virtual clock on while real input and output take their time. */
async function until(clock, condition, step = 200) {
  while (!(await condition())) {
    await clock.advance(step);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

describe.each([
  ['sqlite', startSqlite],
  ['mysql', startMySql],
  ['postgres', startPostgres],
])('history in %s', (dialect, start) => {
  let server, admin;
  let cleanUps = [];
  let namespaces = 0;
  const query = async (statement) => (await sql.raw(statement).execute(admin.db)).rows;

  async function open(options = {}, namespace = `namespace-${namespaces++}`) {
    const instance = new FakeInstance(new VirtualClock(NOW), namespace);
    const history = await openHistory(tracingOptionsSchema.parse({ url: server.url, ...options }), instance);
    cleanUps.push(() => history.close());
    const stored = (...outcomes) =>
      until(instance.clock, () => !outcomes.some(({ id }) => history.journal.isPending(id)));
    return { instance, clock: instance.clock, namespace, stored, ...history };
  }

  async function counts(reader, range = { from: NOW - HOUR, to: NOW + HOUR }) {
    const total = {};
    for (const bucket of (await reader.statistics(range)).buckets) {
      for (const [status, count] of Object.entries(bucket.counts)) total[status] = (total[status] ?? 0) + count;
    }
    return total;
  }

  beforeAll(async () => {
    server = await start();
    admin = await openStore(tracingOptionsSchema.parse({ url: server.url }), 'admin');
  }, 180_000);
  afterEach(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
    cleanUps = [];
  });
  afterAll(async () => {
    await admin.close();
    await server.stop();
  });

  test('instances that start together on an empty database all store their rows', async () => {
    const all = await Promise.all(Array.from({ length: 6 }, () => open({}, 'together')));
    const outcomes = all.map(({ instance }) => instance.run());
    await Promise.all(all.map(({ stored }, index) => stored(outcomes[index])));
    expect((await all[0].reader.runs({})).rows).toHaveLength(6);
    expect(await query('SELECT version FROM elasticjob_migrations')).toEqual([{ version: 1 }]);
    expect(all.flatMap(({ instance }) => instance.lines)).toEqual([]);
  });

  test('an outcome is read back exactly, its times untouched by any zone, and only in its own namespace', async () => {
    const { instance, reader } = await open();
    const neighbour = await open();
    const failed = instance.run(
      { status: 'failed', final: false, error: { message: 'm', stack: 's' } },
      'line 1\n第二行',
    );
    const missed = instance.run({ status: 'missed', attempt: 0, reason: 'busy', through: NOW + 9, count: 3 });
    const namesake = neighbour.instance.run({ id: failed.id });
    expect(await reader.runs({})).toEqual({ rows: [missed, failed] });
    expect(await reader.run(failed.id)).toEqual({ ...failed, log: 'line 1\n第二行' });
    expect(await neighbour.reader.runs({})).toEqual({ rows: [namesake] });
    expect(await neighbour.reader.run(missed.id)).toBeUndefined();
    expect(await counts(reader)).toEqual({ failed: 1, missed: 3 });
  });

  test('emoji, a NUL byte, quotes and 100 kB of text are stored, cut to the limit', async () => {
    const { instance, reader } = await open();
    const message = `\0\ud800'; DROP TABLE x; -- \\ ? $1 ${'😀'.repeat(50_000)}`;
    const { id } = instance.run(
      { status: 'failed', error: { message, stack: `x${message}` } },
      `${'汉'.repeat(100_000)}end`,
    );
    instance.events.emit({ type: 'operation', operation: 'trigger', actor: 'a\0'.repeat(500), detail: message });
    const row = await reader.run(id);
    const expected = message.replace('\0\ud800', '\ufffd\ufffd');
    expect([row.error.message, row.error.stack]).toEqual([expected.slice(0, 3_999), `x${expected}`.slice(0, 4_000)]);
    expect(row.log).toBe(`${'汉'.repeat(16_381)}end`);
    expect((await reader.events({})).rows[0].message).toContain('😀');
    expect(await reader.runs({ jobName: message, firingId: message })).toEqual({ rows: [] });
  });

  test('a long run shows as running until its successor closes it', async () => {
    const dying = await open();
    const successor = await open({}, dying.namespace);
    const lost = outcomeOf({ startedAt: NOW, status: 'lost' });
    dying.instance.events.emit({ type: 'run-started', run: startOf(lost) });
    expect((await dying.reader.runs({})).rows).toEqual([]);
    await dying.clock.advance(1_000);
    expect((await dying.reader.runs({ status: 'running' })).rows).toEqual([{ ...startOf(lost), status: 'running' }]);
    successor.instance.events.emit({ type: 'run-finished', outcome: lost });
    expect((await successor.reader.runs({})).rows).toEqual([lost]);
    expect((await successor.reader.runs({ status: 'running' })).rows).toEqual([]);
  });

  test('a start, an outcome and its recovered copies give one row with its log, counted once, in any order', async () => {
    const starter = await open();
    const [finisher, ...rescuers] = await Promise.all([1, 2, 3].map(() => open({}, starter.namespace)));
    const acts = [
      async (outcome) => {
        starter.instance.events.emit({ type: 'run-started', run: startOf(outcome) });
        await starter.clock.advance(1_000);
        await starter.reader.run(outcome.id);
      },
      async (outcome) => {
        finisher.instance.events.emit({ type: 'run-finished', outcome, log: 'kept' });
        await finisher.reader.run(outcome.id);
      },
      ...rescuers.map(({ journal, reader }) => async (outcome) => {
        journal.recover([outcome, outcome]);
        await reader.run(outcome.id);
      }),
    ];
    let runs = 0;
    const orders = fc.shuffledSubarray(acts, { minLength: acts.length });
    const property = fc.asyncProperty(orders, fc.boolean(), async (order, atOnce) => {
      const outcome = outcomeOf({ startedAt: NOW });
      if (atOnce) await Promise.all(order.map((act) => act(outcome)));
      else for (const act of order) await act(outcome);
      for (const each of [finisher, ...rescuers]) await each.stored(outcome);
      runs++;
      expect(await starter.reader.run(outcome.id)).toEqual({ ...outcome, log: 'kept' });
    });
    await fc.assert(property, { seed: 5, numRuns: 30, endOnFailure: true });
    for (const each of [finisher, ...rescuers]) await each.close();
    expect(await counts(starter.reader)).toEqual({ succeeded: runs });
  });

  test('paging with any filters gives what a plain scan gives', async () => {
    const { instance, reader } = await open();
    const values = {
      jobName: fc.constantFrom('sync', 'Sync', '报表'),
      shardingItem: fc.nat(2),
      instanceId: fc.constantFrom('a', 'b'),
      status: fc.constantFrom('succeeded', 'failed', 'timed-out'),
      firingId: fc.constantFrom('f1', 'f2'),
    };
    const time = fc.integer({ min: NOW, max: NOW + 20 });
    const all = fc
      .sample(fc.record({ ...values, startedAt: time }), { seed: 1, numRuns: 200 })
      .map((each) => instance.run(each));
    const newestFirst = all.toReversed().sort((a, b) => b.startedAt - a.startedAt);
    const queries = fc.record({ ...values, from: time, to: time }, { requiredKeys: [] });
    for (const { from, to, ...filters } of [
      {},
      ...fc
        .sample(queries, { seed: 2, numRuns: 40 })
        .flatMap((each) => [each, { ...each, from: undefined, to: undefined }]),
    ]) {
      const found = [];
      let cursor;
      do {
        const page = await reader.runs({ ...filters, from, to, cursor, limit: 17 });
        found.push(...page.rows.map(({ id }) => id));
        cursor = page.next;
      } while (cursor);
      const matches = (row) =>
        Object.entries(filters).every(([key, value]) => row[key] === value) &&
        !(row.startedAt < from) &&
        !(row.startedAt >= to);
      expect(found).toEqual(newestFirst.filter(matches).map(({ id }) => id));
    }
  });

  test('statistics over any range equal the sums of the runs in it', async () => {
    const { instance, reader, clock } = await open();
    const all = Array.from({ length: 400 }, (_, index) => {
      const startedAt = NOW - 1 - index ** 3 * 40;
      return instance.run({
        ...{ jobName: `job-${index % 12}`, instanceId: `host-${index % 2}`, status: index % 5 ? 'succeeded' : 'lost' },
        ...{ startedAt, dueAt: startedAt - index, finishedAt: startedAt + (index % 12) * 10 },
      });
    });
    await until(clock, async () => (await counts(reader, { from: NOW - 40 * DAY, to: NOW })).lost === 80, 1_000);
    for (const length of [HOUR, DAY, 7 * DAY, 29 * DAY]) {
      const { buckets, bucketMilliseconds, jobs, instances } = await reader.statistics({ from: NOW - length, to: NOW });
      const inRange = all.filter(({ startedAt }) => startedAt >= buckets[0].time);
      const newest = inRange.filter(({ startedAt }) => startedAt >= buckets.at(-1).time).length;
      expect(buckets).toHaveLength(length / bucketMilliseconds);
      expect(buckets.at(-1)).toMatchObject({ maxLagMilliseconds: newest - 1, meanLagMilliseconds: (newest - 1) / 2 });
      expect(instances.busiest.reduce((sum, { runs }) => sum + runs, 0)).toBe(inRange.length);
      expect(instances.mostFailing.reduce((sum, { failures }) => sum + failures, 0)).toBe(
        Math.ceil(inRange.length / 5),
      );
      expect(jobs.slowest).toHaveLength(10);
      expect(jobs.slowest[0]).toMatchObject({ name: 'job-11', meanDurationMilliseconds: 110 });
    }
  });

  test('events and the audit trail are stored, and an excluded job leaves only its audit trail', async () => {
    const { instance, reader, journal } = await open({ excludeJobNames: ['noisy'] });
    instance.events.emit({ type: 'joined', member: 'a' });
    instance.events.emit({ type: 'elected', jobName: 'sync' });
    instance.events.emit({ type: 'elected', jobName: 'noisy' });
    instance.events.emit({ type: 'operation', operation: 'pause', actor: 'operator', jobName: 'noisy' });
    journal.recover([instance.run({ jobName: 'noisy' })]);
    expect((await reader.runs({})).rows).toEqual([]);
    const first = await reader.events({ limit: 2 });
    expect(first.rows.map(({ type }) => type)).toEqual(['operation', 'elected']);
    expect(await reader.events({ cursor: first.next })).toMatchObject({ rows: [{ type: 'joined', time: NOW }] });
    expect((await reader.events({ type: 'operation', jobName: 'noisy' })).rows).toMatchObject([{ actor: 'operator' }]);
    expect((await reader.events({ jobName: 'sync' })).rows).toHaveLength(1);
  });

  test('a row that the database refuses is reported, and the rest of its batch is stored', async () => {
    const { instance, reader, clock, droppedRows } = await open();
    await reader.runs({});
    const rule = dialect === 'sqlite' ? '' : 'ALTER TABLE elasticjob_runs ADD CONSTRAINT veto CHECK (attempt <> 99)';
    await query(
      rule ||
        "CREATE TRIGGER veto BEFORE INSERT ON elasticjob_runs WHEN NEW.attempt = 99 BEGIN SELECT RAISE(ABORT, 'no'); END",
    );
    const outcomes = Array.from({ length: 20 }, (_, index) => instance.run({ attempt: index === 7 ? 99 : 1 }));
    expect((await reader.runs({})).rows).toEqual(outcomes.toSpliced(7, 1).reverse());
    expect(droppedRows()).toBe(1);
    await clock.advance(1_000);
    expect((await reader.events({ type: 'problem' })).rows[0].message).toMatch(/history-dropped: .*refused/);
  });

  test('the oldest instance keeps the tables within retention, and spares other namespaces', async () => {
    const { instance, reader, clock, namespace, stored } = await open({ retentionDays: 7 });
    const neighbour = await open();
    await neighbour.stored(neighbour.instance.run({ startedAt: NOW - 300 * DAY }));
    await stored(
      ...Array.from({ length: 2_190 }, (_, index) => instance.run({ startedAt: NOW - HOUR - index * 4 * HOUR })),
    );
    clock.stepWallTime(-8 * DAY);
    instance.events.emit({ type: 'joined', member: 'long ago' });
    clock.stepWallTime(8 * DAY);
    const count = async () =>
      (await query(`SELECT COUNT(*) AS n FROM elasticjob_runs WHERE namespace = '${namespace}'`))[0].n;
    await clock.advance(5 * MINUTE);
    expect(await count()).toBe(2_190);
    const longAgo = { from: NOW - 365 * DAY, to: NOW - 20 * DAY };
    await until(clock, async () => (await counts(reader, longAgo)).succeeded > 2_000, 1_000);

    instance.status.oldest = true;
    await clock.advance(MINUTE);
    await until(clock, async () => !(await counts(reader, longAgo)).succeeded, 1_000);
    expect(await count()).toBe(42);
    expect((await reader.events({})).rows).toEqual([]);
    expect((await neighbour.reader.runs({})).rows).toHaveLength(1);
  });

  test('closing writes what is buffered and leaves no timer', async () => {
    const writer = await open();
    expect(writer.clock.pendingTimers).toBe(0);
    const outcome = writer.instance.run();
    expect(writer.journal.isPending(outcome.id)).toBe(true);
    await writer.close();
    expect([writer.journal.isPending(outcome.id), writer.clock.pendingTimers]).toEqual([false, 0]);
    expect(await counts((await open({}, writer.namespace)).reader)).toEqual({ succeeded: 1 });
  });

  test('a bad query is refused', async () => {
    const { reader } = await open();
    for (const bad of [
      { limit: 501 },
      { limit: 0 },
      { cursor: '1 OR 1' },
      { status: 'odd' },
      { from: NaN },
      { shardingItem: -1 },
    ]) {
      await expect(reader.runs(bad)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    }
    await expect(reader.statistics({ from: 0, to: 9e15 })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  });

  if (dialect === 'sqlite') return;

  async function openThroughProxy(options = {}) {
    const proxy = await startTcpProxy(server.port);
    cleanUps.push(() => proxy.stop());
    proxy.cut();
    return { proxy, ...(await open({ url: server.url.replace(`:${server.port}`, `:${proxy.port}`), ...options })) };
  }

  test('rows from ten minutes of outage arrive afterwards, even when it began before the boot', async () => {
    const { instance, reader, clock, proxy, journal, stored, droppedRows } = await openThroughProxy();
    await expect(reader.runs({})).rejects.toMatchObject({ code: 'HISTORY_UNAVAILABLE' });
    const outcomes = [];
    for (let second = 0; second < 600; second++) {
      outcomes.push(instance.run());
      await clock.advance(1_000);
    }
    expect(outcomes.every(({ id }) => journal.isPending(id))).toBe(true);
    proxy.heal();
    await stored(...outcomes);
    expect(await counts(reader)).toEqual({ succeeded: 600 });
    expect(droppedRows()).toBe(0);
    expect(instance.lines).toEqual([expect.stringMatching(/^warn Cannot write runs/), expect.stringMatching(/again$/)]);
  });

  test('a full buffer drops rows and says how many, but still closes a running row', async () => {
    const { instance, reader, clock, proxy, stored, droppedRows } = await openThroughProxy({ bufferRows: 10 });
    proxy.heal();
    const long = outcomeOf({ startedAt: NOW });
    instance.events.emit({ type: 'run-started', run: startOf(long) });
    await clock.advance(1_000);
    expect((await reader.run(long.id)).status).toBe('running');
    proxy.cut();
    const outcomes = Array.from({ length: 25 }, () => instance.run());
    instance.events.emit({ type: 'run-finished', outcome: long });
    await clock.advance(1_000);
    expect(droppedRows()).toBe(15);
    proxy.heal();
    await stored(long, ...outcomes);
    expect((await reader.runs({ status: 'succeeded' })).rows).toHaveLength(11);
    await until(clock, async () => (await reader.events({})).rows.length > 0);
    expect((await reader.events({})).rows[0].message).toMatch(/history-dropped: 15 history row.*buffer was full/);
  });

  test('a database that stops answering holds up neither a reader nor shutdown for long', async () => {
    const { instance, reader, clock, proxy, stored, close, droppedRows } = await openThroughProxy();
    proxy.heal();
    await stored(instance.run());
    proxy.drop();
    instance.run();
    const refused = expect(reader.runs({})).rejects.toMatchObject({ code: 'HISTORY_UNAVAILABLE' });
    await clock.advance(11_000);
    await refused;
    const closed = close();
    await clock.advance(4_000);
    await closed;
    expect(droppedRows()).toBe(1);
  });

  test.each(['none', 'with source', 'without source'])(
    "Java's tables are written when there are %s",
    async (existing) => {
      for (const table of ['JOB_EXECUTION_LOG', 'JOB_STATUS_TRACE_LOG']) await query(`DROP TABLE IF EXISTS ${table}`);
      if (existing !== 'none') {
        const key =
          dialect === 'mysql' ? 'auto_id INT AUTO_INCREMENT PRIMARY KEY, id VARCHAR(40)' : 'id VARCHAR(40) PRIMARY KEY';
        await query(`CREATE TABLE JOB_STATUS_TRACE_LOG (${key}, job_name VARCHAR(100) NOT NULL,
        original_task_id VARCHAR(255) NOT NULL, task_id VARCHAR(255) NOT NULL, slave_id VARCHAR(50) NOT NULL,
        ${existing === 'with source' ? 'source VARCHAR(20) NOT NULL,' : ''} execution_type VARCHAR(20) NOT NULL,
        sharding_item VARCHAR(100) NOT NULL, state VARCHAR(20) NOT NULL, message VARCHAR(4000) NULL,
        creation_time TIMESTAMP NULL) ${dialect === 'mysql' ? 'CHARACTER SET utf8mb3' : ''}`);
      }
      const { instance, clock, close, namespace } = await open({ javaTables: true });
      const failed = outcomeOf({ startedAt: NOW, shardingItem: 1, status: 'failed', error: { message: 'Oh 😀' } });
      instance.events.emit({ type: 'run-started', run: startOf(failed) });
      instance.run({ source: 'MANUAL' });
      instance.run({ status: 'skipped', attempt: 0 });
      const executions = () => query('SELECT * FROM JOB_EXECUTION_LOG ORDER BY sharding_item');
      await until(clock, async () => (await executions().catch(() => [])).length === 2);
      instance.events.emit({ type: 'run-finished', outcome: failed });
      await close();
      const rescuer = await open({ javaTables: true }, namespace);
      rescuer.journal.recover([failed]);
      await rescuer.close();

      const rows = await executions();
      expect(
        rows.map((row) => [Number(row.is_success), row.failure_cause, row.execution_source, row.ip, +row.start_time]),
      ).toEqual([
        [1, null, 'NORMAL_TRIGGER', '10.0.0.1', NOW],
        [0, 'Oh 😀', 'NORMAL_TRIGGER', '10.0.0.1', NOW],
      ]);
      const traces = await query('SELECT * FROM JOB_STATUS_TRACE_LOG ORDER BY sharding_item, state');
      expect(traces.map((row) => `${row.sharding_item} ${row.state}`)).toEqual([
        ...['[0] TASK_FINISHED', '[0] TASK_RUNNING', '[0] TASK_STAGING'],
        ...['[1] TASK_ERROR', '[1] TASK_RUNNING', '[1] TASK_STAGING'],
      ]);
      expect(traces[0].source).toBe(existing === 'without source' ? undefined : 'LITE_EXECUTOR');
      expect([...instance.lines, ...rescuer.instance.lines]).toEqual([]);
    },
  );
});
