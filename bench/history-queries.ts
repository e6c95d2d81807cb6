// Loads a month of history into each database and times every query that the console can ask.
// npm run compile && node dist/esm/bench/history-queries.js [--rows 5000000] [--database mysql] [--keep-indexes] [--explain]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { sql } from 'kysely';
import { tracingOptionsSchema } from '../libs/elasticjob/src/config/tracing-options.js';
import type { HistoryQuery } from '../libs/elasticjob/src/history/history.js';
import { migrate } from '../libs/elasticjob/src/history/sql/migrations.js';
import { Paging } from '../libs/elasticjob/src/history/sql/paging.js';
import { addRollups, Tally } from '../libs/elasticjob/src/history/sql/rollups.js';
import { RUN_KEYS } from '../libs/elasticjob/src/history/sql/schema.js';
import { DAY } from '../libs/elasticjob/src/history/sql/spans.js';
import { openStore } from '../libs/elasticjob/src/history/sql/sql-history.js';
import { selectRuns, SqlReader } from '../libs/elasticjob/src/history/sql/sql-reader.js';
import type { Store } from '../libs/elasticjob/src/history/sql/store.js';
import { writeEvents } from '../libs/elasticjob/src/history/sql/write-events.js';
import { writeRuns } from '../libs/elasticjob/src/history/sql/write-runs.js';
import type { ShardOutcome } from '../libs/elasticjob/src/shard/outcome.js';
import { systemClock } from '../libs/elasticjob/src/support/clock.js';
import { startMySql, startPostgres } from '../test/support/servers.js';
import { scratchFolder } from '../test/support/servers/server-process.js';

const { values: options } = parseArgs({
  options: {
    rows: { type: 'string', default: '5000000' },
    database: { type: 'string', multiple: true, default: ['sqlite', 'postgres', 'mysql'] },
    /** Loads as an instance writes, which measures its rate. Otherwise the indexes are built afterwards. */
    'keep-indexes': { type: 'boolean', default: false },
    /** Rollups of this many runs, whatever is loaded. They are what statistics read, and cost little to make. */
    'counted-rows': { type: 'string' },
    explain: { type: 'boolean', default: false },
  },
});
const TARGET_MILLISECONDS = 200;
const BATCH = 1_000;
const rows = Number(options.rows);
const end = Date.now();
const start = end - 30 * DAY;

/**
 * Four in five rows are of two busy jobs whose shards stay on their instances, so that filters which each match a great
 * many rows may together match none. The rest are of 5,000 rare jobs, on instances that are replaced every day.
 */
function outcomeOf(index: number, total: number = rows): ShardOutcome {
  const startedAt = start + Math.floor((index / total) * 30 * DAY);
  const round = Math.floor(index / 10);
  const place = index % 10;
  const busy = place < 8;
  const failed = index % 997 === 0;
  return {
    id: `run-${((index * 2_654_435_761) % 2 ** 32).toString(36)}-${index}`,
    jobName: busy ? `busy-${place >> 2}` : `tenant-${(round * 2 + place) % 5_000}`,
    firingId: `firing-${round}`,
    shardingItem: busy ? place % 4 : 0,
    shardingTotalCount: busy ? 4 : 1,
    instanceId: busy
      ? `steady-${(place + (place >> 2)) % 3}`
      : `pod-${Math.floor((startedAt - start) / DAY)}-${round % 3}`,
    scheduledTime: startedAt - 3,
    dueAt: startedAt - 3,
    startedAt,
    finishedAt: startedAt + (index % 500),
    source: 'NORMAL_TRIGGER',
    attempt: 1,
    fencingToken: startedAt,
    final: true,
    status: failed ? 'failed' : 'succeeded',
    error: failed ? { message: 'No stock', stack: 'Error: No stock\n    at sync'.repeat(20) } : undefined,
  };
}

async function withoutIndexes({ db, dialect }: Store, load: () => Promise<void>): Promise<void> {
  const columns = options['keep-indexes'] ? [] : [...RUN_KEYS, 'firing_id'];
  const run = (statement: string): Promise<unknown> => sql.raw(statement).execute(db);
  for (const column of columns)
    await run(`DROP INDEX elasticjob_runs_${column}${dialect === 'mysql' ? ' ON elasticjob_runs' : ''}`);
  await load();
  for (const column of columns) {
    await run(
      `CREATE INDEX elasticjob_runs_${column} ON elasticjob_runs (${column}, started_at${dialect === 'postgres' ? ', seq' : ''})`,
    );
  }
}

async function load(store: Store): Promise<void> {
  let writing: Promise<unknown> = Promise.resolve();
  for (let first = 0; first < rows; first += BATCH) {
    const outcomes = Array.from({ length: Math.min(BATCH, rows - first) }, (_, index) => outcomeOf(first + index));
    const events = outcomes
      .filter((_, index) => index % 50 === 0)
      .map(({ id, startedAt, instanceId, jobName }) => ({
        id,
        time: startedAt,
        type: 'elected',
        instanceId,
        jobName,
        message: id,
      }));
    // The next batch is prepared while the server works on the last.
    const next = Promise.all([
      writeRuns(
        store,
        outcomes.map((run) => ({ run, known: false })),
      ),
      writeEvents(store, events),
    ]);
    await writing;
    writing = next;
  }
  await writing;

  const counted = Number(options['counted-rows'] ?? rows);
  for (let first = 0; first < counted; first += 1_000_000) {
    const tally = new Tally();
    for (let index = first; index < Math.min(first + 1_000_000, counted); index++) tally.add(outcomeOf(index, counted));
    await addRollups(store, tally.rows(store, end));
  }
}

/** Every combination of filters, with values that match many rows, few rows and none; at the top and deep down. */
function runQueries(): HistoryQuery[] {
  const choices: { [Filter in keyof HistoryQuery]: HistoryQuery[Filter][] } = {
    jobName: ['busy-0', 'tenant-8'],
    shardingItem: [1, 9],
    instanceId: ['steady-0', 'pod-2-0'],
    status: ['succeeded', 'failed'],
    firingId: ['firing-100'],
  };
  let queries: HistoryQuery[] = [
    {},
    { limit: 500 },
    { cursor: `${start + 3 * DAY}_1` },
    { from: start + DAY, to: start + 9 * DAY },
  ];
  for (const [filter, values] of Object.entries(choices)) {
    queries = queries.flatMap((query) => [query, ...values.map((value) => ({ ...query, [filter]: value }))]);
  }
  return queries;
}

async function time(name: string, cases: object[], ask: (query: never) => Promise<unknown>): Promise<number> {
  const timings: { query: object; milliseconds: number }[] = [];
  for (const query of cases) {
    const began = performance.now();
    await ask(query as never);
    timings.push({ query, milliseconds: performance.now() - began });
  }
  timings.sort((a, b) => a.milliseconds - b.milliseconds);
  const [median, worst] = [timings[timings.length >> 1]!, timings.at(-1)!];
  const figures = `median ${median.milliseconds.toFixed(1)} ms, worst ${worst.milliseconds.toFixed(1)} ms`;
  console.log(
    `  ${name.padEnd(11)} ${String(cases.length).padStart(4)} queries: ${figures} ${JSON.stringify(worst.query)}`,
  );
  return worst.milliseconds;
}

async function explain(store: Store, query: HistoryQuery): Promise<void> {
  const prefix = store.dialect === 'sqlite' ? sql`EXPLAIN QUERY PLAN` : sql`EXPLAIN`;
  const select = selectRuns(store, query, new Paging(query, 'started_at')).compile();
  const plan = await store.db.executeQuery<object>({ ...select, sql: `${prefix.compile(store.db).sql} ${select.sql}` });
  console.log(`  plan of ${JSON.stringify(query)}`);
  for (const row of plan.rows) console.log(`    ${Object.values(row).join(' ')}`);
}

async function measure(url: string): Promise<number> {
  const store = await openStore(tracingOptionsSchema.parse({ url }), 'bench');
  await migrate(store);
  // The throw-away MariaDB has a tiny redo log, which only slows the load. MySQL has no such setting.
  if (store.dialect === 'mysql')
    await sql`SET GLOBAL innodb_log_file_size = 1073741824`.execute(store.db).catch(() => undefined);
  const began = performance.now();
  await withoutIndexes(store, () => load(store));
  const seconds = (performance.now() - began) / 1_000;
  console.log(
    `${store.dialect}: ${rows} runs loaded in ${seconds.toFixed(0)} s (${Math.round(rows / seconds)} a second)`,
  );
  // Autovacuum does this on a database that fills over weeks.
  if (store.dialect === 'postgres') await sql`VACUUM ANALYZE`.execute(store.db);

  const reader = new SqlReader(store, { ...systemClock, now: () => end }, (work) => work());
  const ids = [0, rows >> 1, rows - 1].map((index) => ({ id: outcomeOf(index).id }));
  const eventQueries = [undefined, 'busy-0', 'absent'].flatMap((jobName) =>
    [undefined, 'elected', 'operation'].map((type) => ({ jobName, type })),
  );
  const ranges = [1, 3, 6, 24, 7 * 24, 14 * 24, 30 * 24].map((hours) => ({
    hours,
    from: end - hours * 3_600_000,
    to: end,
  }));
  const worst = Math.max(
    await time('runs', runQueries(), (query) => reader.runs(query)),
    await time('one run', ids, ({ id }) => reader.run(id)),
    await time('events', eventQueries, (query) => reader.events(query)),
    await time('statistics', ranges, (range) => reader.statistics(range)),
  );
  if (options.explain) {
    await explain(store, { jobName: 'busy-0', status: 'succeeded', cursor: `${start + 3 * DAY}_1` });
    await explain(store, { firingId: 'firing-100', jobName: 'busy-0' });
  }
  await store.close();
  return worst;
}

function startSqlite(): { url: string; stop(): Promise<void> } {
  const folder = scratchFolder('sqlite');
  return { url: `sqlite:${join(folder.path, 'history.db')}`, stop: () => folder.remove() };
}

for (const database of options.database) {
  const begin = { sqlite: startSqlite, mysql: startMySql, postgres: startPostgres }[database];
  if (!begin) throw new Error(`--database must be sqlite, mysql or postgres, not ${database}`);
  const server = await begin();
  try {
    if ((await measure(server.url)) > TARGET_MILLISECONDS) process.exitCode = 1;
  } finally {
    await server.stop();
  }
}
