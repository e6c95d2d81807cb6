import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { ResolvedTracingOptions } from '../../config/tracing-options.js';
import type { ElasticJobEvent } from '../../listener/events.js';
import type { Cancel } from '../../support/clock.js';
import { ElasticJobError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { settlesWithin } from '../../support/waiting.js';
import { describeEvent } from '../describe-event.js';
import type { EventRow } from '../history.js';
import { jobFilter } from '../job-filter.js';
import { LossReport } from '../loss-report.js';
import type { ObservedInstance } from '../observed-instance.js';
import type { Recording } from '../recording.js';
import { type RunEntry, RunRecorder, sizeOfRun } from '../run-recorder.js';
import { within } from '../within.js';
import { WriteBuffer } from '../write-buffer.js';
import { NAME_LENGTH, text } from './column-values.js';
import { databaseTarget } from './database-target.js';
import { openDatabase } from './database.js';
import { FilterKeys } from './filter-keys.js';
import { JavaTables } from './java-tables.js';
import { migrate } from './migrations.js';
import { type Prepared, prepared } from './prepared.js';
import { enforceRetention } from './retention.js';
import { RollupWriter } from './rollup-writer.js';
import { blamesRow } from './sql-errors.js';
import { SqlReader } from './sql-reader.js';
import type { Store } from './store.js';
import { writeEvents } from './write-events.js';
import { writeRuns } from './write-runs.js';

const CLOSE_MILLISECONDS = 3_000;
const CLOSE_ROLLUPS_MILLISECONDS = 1_000;
/** How long a read waits for this instance's own rows, and then for the database. */
const CATCH_UP_MILLISECONDS = 1_000;
const READ_MILLISECONDS = 10_000;

export async function openStore(options: ResolvedTracingOptions, namespace: string): Promise<Store> {
  const target = databaseTarget(options);
  if (options.javaTables && target.dialect === 'sqlite') {
    throw new ElasticJobError('INVALID_CONFIGURATION', '"tracing.javaTables" needs MySQL or PostgreSQL, not SQLite');
  }
  return { ...(await openDatabase(target)), namespace: text(namespace, NAME_LENGTH), keys: new FilterKeys(namespace) };
}

function eventRow(event: ElasticJobEvent): EventRow | undefined {
  const message = describeEvent(event)?.slice(0, LIMITS.errorCharacters);
  const { time, type, instanceId, jobName, actor } = event as ElasticJobEvent & { jobName?: string; actor?: string };
  return message === undefined ? undefined : { id: randomUUID(), time, type, instanceId, jobName, actor, message };
}

/** Connects the event stream to the tables, and the tables to a reader. */
export async function openSqlHistory(options: ResolvedTracingOptions, instance: ObservedInstance): Promise<Recording> {
  const { clock, events } = instance;
  const store = await openStore(options, instance.namespace);
  const whenMigrated = prepared(() => migrate(store));
  const losses = new LossReport(store.address, instance);
  const rollups = new RollupWriter(store, clock, losses.observer('statistics'));

  function buffer<Row>(
    what: string,
    sizeOf: (row: Row) => number,
    write: (rows: Row[]) => Promise<void>,
  ): WriteBuffer<Row> {
    return new WriteBuffer({ write, sizeOf, blamesRow }, options.bufferRows, clock, losses.observer(what));
  }
  const eventBuffer = buffer<EventRow>(
    'events',
    (row) => row.message.length,
    (rows) => whenMigrated(() => writeEvents(store, rows)),
  );
  const runBuffer = buffer<RunEntry>('runs', sizeOfRun, async (rows) =>
    rollups.add(await whenMigrated(() => writeRuns(store, rows))),
  );
  const runBuffers = [runBuffer];
  if (options.javaTables) {
    const tables = new JavaTables(store, (id) => (id === events.instanceId ? hostname() : undefined));
    const whenCreated = prepared(() => tables.prepare());
    runBuffers.push(buffer<RunEntry>("Java's rows", sizeOfRun, (rows) => whenCreated(() => tables.write(rows))));
  }

  const filter = jobFilter(options);
  const recorder = new RunRecorder(runBuffers, clock, (jobName) => filter.coversJob(jobName));
  let stopPruning: Cancel | undefined;
  const subscription = events.events$.subscribe((event) => {
    // No timer before the first event, so that a boot that fails leaves nothing behind.
    stopPruning ??= enforceRetention(store, options.retentionDays, whenMigrated, instance);
    if (!filter.coversEvent(event)) return;
    if (event.type === 'run-started') return recorder.started(event.run);
    if (event.type === 'run-finished') return recorder.finished(event.outcome, event.log);
    const row = eventRow(event);
    if (row) eventBuffer.put(row.id, row);
  });

  const whenCaughtUp: Prepared = async (work) => {
    const caughtUp = Promise.all([runBuffer.catchUp().then(() => rollups.catchUp()), eventBuffer.catchUp()]);
    await settlesWithin(clock, CATCH_UP_MILLISECONDS, caughtUp);
    return within(clock, READ_MILLISECONDS, whenMigrated(work));
  };

  async function close(): Promise<void> {
    subscription.unsubscribe();
    stopPruning?.();
    recorder.close();
    const unwritten = await Promise.all([...runBuffers, eventBuffer].map((each) => each.close(CLOSE_MILLISECONDS)));
    await settlesWithin(clock, CLOSE_ROLLUPS_MILLISECONDS, rollups.close());
    losses.close(unwritten.reduce((sum, rows) => sum + rows));
    await store.close();
  }
  let closing: Promise<void> | undefined;
  return {
    reader: new SqlReader(store, clock, whenCaughtUp),
    journal: recorder,
    droppedRows: () => losses.total,
    close: () => (closing ??= close()),
  };
}
