import { type Kysely, sql } from 'kysely';
import { isOutcome, type RunEntry } from '../run-recorder.js';
import { createTable } from './create-table.js';
import { type ExecutionRow, executionRow, type TraceRow, traceRows } from './java-rows.js';
import { withSchemaLock } from './schema-lock.js';
import { retryRaces } from './sql-errors.js';
import type { Store } from './store.js';

/** As Java ElasticJob creates them. With `source` and its default, every Java version and its console can use them. */
function definitions(dialect: Store['dialect']): Record<'execution' | 'trace', string[]> {
  const mysql = dialect === 'mysql';
  const required = (lengths: Record<string, number>): string[] =>
    Object.entries(lengths).map(([name, length]) => `${name} VARCHAR(${length}) NOT NULL`);
  const first = mysql ? ['auto_id INT NOT NULL AUTO_INCREMENT PRIMARY KEY'] : [];
  const options = mysql ? 'ENGINE = InnoDB CHARACTER SET utf8mb4' : '';
  return {
    execution: createTable(dialect, {
      name: NAMES.execution,
      columns: [
        ...first,
        ...required({ id: 40, job_name: 100, task_id: 255, hostname: 255, ip: 50 }),
        ...['sharding_item INT NOT NULL', 'execution_source VARCHAR(20) NOT NULL', 'failure_cause VARCHAR(4000) NULL'],
        `is_success ${mysql ? 'INT' : 'BOOLEAN'} NOT NULL`,
        ...['start_time TIMESTAMP NULL', 'complete_time TIMESTAMP NULL', mysql ? 'UNIQUE (id)' : 'PRIMARY KEY (id)'],
      ],
      indexes: {},
      options,
    }),
    trace: createTable(dialect, {
      name: NAMES.trace,
      columns: [
        ...first,
        ...required({ id: 40, job_name: 100, original_task_id: 255, task_id: 255, slave_id: 50 }),
        "source VARCHAR(50) NOT NULL DEFAULT 'LITE_EXECUTOR'",
        ...required({ execution_type: 20, sharding_item: 100, state: 20 }),
        ...['message VARCHAR(4000) NULL', 'creation_time TIMESTAMP NULL', ...(mysql ? [] : ['PRIMARY KEY (id)'])],
      ],
      indexes: { TASK_ID_STATE_INDEX: mysql ? 'task_id(128), state' : 'task_id, state' },
      options,
    }),
  };
}

const NAMES = { execution: 'JOB_EXECUTION_LOG', trace: 'JOB_STATUS_TRACE_LOG' };

/** Writes Java ElasticJob's two tracing tables, whoever created them. */
export class JavaTables {
  private names = NAMES;
  private hasSource = true;

  constructor(
    private readonly store: Store,
    private readonly hostOf: (instanceId: string) => string | undefined,
  ) {}

  async prepare(): Promise<void> {
    const { dialect } = this.store;
    const missing = (await this.inspect()).flatMap((table) => definitions(dialect)[table]);
    if (missing.length === 0) return;
    await withSchemaLock(this.store, async (locked) => {
      for (const statement of missing) await sql.raw(statement).execute(locked);
    });
    await this.inspect();
  }

  /** The execution row says how far a run has been traced, so a repeated start or outcome adds no status row. */
  async write(entries: RunEntry[]): Promise<void> {
    const runs = entries
      .filter(({ run }) => run.attempt > 0)
      .map(({ run }) => ({ run, row: executionRow(run, this.store.namespace, this.hostOf(run.instanceId)) }));
    if (runs.length === 0) return;
    const db = this.store.db as unknown as Kysely<
      Record<string, Partial<ExecutionRow & TraceRow & { source: string }>>
    >;
    const { execution, trace } = this.names;
    await retryRaces(async () => {
      const ids = runs.map(({ row }) => row.id);
      const found = await db.selectFrom(execution).select(['id', 'complete_time']).where('id', 'in', ids).execute();
      const complete = new Map(found.map((row) => [row.id, row.complete_time !== null]));
      const news = runs.filter(({ run, row }) => !complete.has(row.id) || (isOutcome(run) && !complete.get(row.id)));
      if (news.length === 0) return;
      const closed = news.map(({ row }) => row.id).filter((id) => complete.has(id));
      const traces = news
        .flatMap(({ run, row }) => traceRows(run, row, complete.has(row.id)))
        .map((row) => (this.hasSource ? { ...row, source: 'LITE_EXECUTOR' } : row));
      await db.transaction().execute(async (transaction) => {
        if (closed.length > 0) {
          await transaction
            .deleteFrom(execution)
            .where('id', 'in', closed)
            .where('complete_time', 'is', null)
            .execute();
        }
        await transaction
          .insertInto(execution)
          .values(news.map(({ row }) => row))
          .execute();
        await transaction.insertInto(trace).values(traces).execute();
      });
    });
  }

  /** Learns each table's spelling and whether `source` is there. Resolves to the tables that are missing. */
  private async inspect(): Promise<(keyof typeof NAMES)[]> {
    const { db, dialect } = this.store;
    const { rows } = await sql<{ owner: string; name: string }>`
      SELECT table_name AS owner, column_name AS name FROM information_schema.columns
      WHERE table_schema = ${sql.raw(dialect === 'mysql' ? 'DATABASE()' : 'current_schema()')}
      AND UPPER(table_name) IN (${NAMES.execution}, ${NAMES.trace})`.execute(db);
    const spelling = (table: keyof typeof NAMES): string | undefined =>
      rows.find(({ owner }) => owner.toUpperCase() === NAMES[table])?.owner;
    this.names = { execution: spelling('execution') ?? NAMES.execution, trace: spelling('trace') ?? NAMES.trace };
    this.hasSource = rows.some(({ owner, name }) => owner === this.names.trace && name.toLowerCase() === 'source');
    return (['execution', 'trace'] as const).filter((table) => !spelling(table));
  }
}
