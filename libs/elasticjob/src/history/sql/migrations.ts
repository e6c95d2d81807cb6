import { type Kysely, sql } from 'kysely';
import { createTable } from './create-table.js';
import type { Database } from './database.js';
import { withSchemaLock } from './schema-lock.js';
import { EVENT_KEYS, RUN_KEYS, SUMS, type Tables } from './schema.js';

type Dialect = Database['dialect'];

function firstTables(dialect: Dialect): string[] {
  const seq = {
    mysql: 'seq BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY',
    postgres: 'seq BIGSERIAL PRIMARY KEY',
    sqlite: 'seq INTEGER PRIMARY KEY',
  }[dialect];
  // Names compare byte by byte: "Sync" and "sync" are two jobs.
  const varchar = (length: number): string => `VARCHAR(${length})${dialect === 'postgres' ? ' COLLATE "C"' : ''}`;
  const options = dialect === 'mysql' ? 'ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin' : '';
  const required = (type: string, names: readonly string[]): string[] =>
    names.map((name) => `${name} ${type} NOT NULL`);
  // MySQL and SQLite end every index with the primary key by themselves.
  const indexes = (table: string, columns: readonly string[], time: string): Record<string, string> =>
    Object.fromEntries(
      columns.map((column) => [`${table}_${column}`, `${column}, ${time}${dialect === 'postgres' ? ', seq' : ''}`]),
    );
  const identity = [seq, `namespace ${varchar(255)} NOT NULL`, `id ${varchar(64)} NOT NULL`];
  return [
    {
      name: 'elasticjob_runs',
      columns: [
        ...identity,
        ...required(varchar(255), ['job_name', 'instance_id']),
        ...required(varchar(40), ['firing_id', 'source', 'status']),
        ...required('INTEGER', ['sharding_item', 'sharding_total_count', 'attempt']),
        ...required('BIGINT', ['scheduled_time', 'due_at', 'started_at', 'fencing_token']),
        ...['finished_at BIGINT', 'is_final SMALLINT', 'through_time BIGINT', 'slot_count INTEGER'],
        ...['reason TEXT', 'error_message TEXT', 'error_stack TEXT', 'log TEXT'],
        ...required('BIGINT', RUN_KEYS),
        'UNIQUE (id, namespace)',
      ],
      indexes: indexes('elasticjob_runs', [...RUN_KEYS, 'firing_id'], 'started_at'),
      options,
    },
    {
      name: 'elasticjob_events',
      columns: [
        ...identity,
        'happened_at BIGINT NOT NULL',
        ...required(varchar(255), ['type', 'instance_id']),
        ...[`job_name ${varchar(255)}`, `actor ${varchar(255)}`, 'message TEXT NOT NULL'],
        ...required('BIGINT', EVENT_KEYS),
        'UNIQUE (id)',
      ],
      indexes: indexes('elasticjob_events', EVENT_KEYS, 'happened_at'),
      options,
    },
    {
      name: 'elasticjob_rollups',
      columns: [
        ...required('BIGINT', ['series', 'span_start', 'name_key']),
        `name ${varchar(255)} NOT NULL`,
        ...required('BIGINT', [...SUMS, 'lag_max']),
        'PRIMARY KEY (series, span_start, name_key)',
      ],
      indexes: {},
      options: dialect === 'sqlite' ? 'WITHOUT ROWID' : options,
    },
  ].flatMap((table) => createTable(dialect, table));
}

/** Append only. Each step must bear being run twice, and leave tables that the release before it can still use. */
const MIGRATIONS: readonly ((dialect: Dialect) => string[])[] = [firstTables];

async function storedVersion(db: Kysely<Tables>): Promise<number> {
  const versions = await db.selectFrom('elasticjob_migrations').select('version').execute();
  return Math.max(0, ...versions.map(({ version }) => version));
}

/** Brings the tables up to date. When they are, it needs no right to change them. */
export async function migrate(database: Database): Promise<void> {
  if (database.dialect === 'sqlite') {
    await sql`PRAGMA journal_mode = WAL`.execute(database.db);
    await sql`PRAGMA synchronous = NORMAL`.execute(database.db);
  }
  if ((await storedVersion(database.db).catch(() => 0)) >= MIGRATIONS.length) return;
  await withSchemaLock(database, async (db) => {
    await sql`CREATE TABLE IF NOT EXISTS elasticjob_migrations (version INTEGER PRIMARY KEY)`.execute(db);
    for (let done = await storedVersion(db); done < MIGRATIONS.length; done++) {
      for (const statement of MIGRATIONS[done]!(database.dialect)) await sql.raw(statement).execute(db);
      await db
        .insertInto('elasticjob_migrations')
        .values({ version: done + 1 })
        .execute();
    }
  });
}
