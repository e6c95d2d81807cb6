import { type Kysely, sql } from 'kysely';
import type { Database } from './database.js';
import type { Tables } from './schema.js';

const POSTGRES_LOCK = 0x656a6f62;
const MYSQL_LOCK = 'elasticjob_schema';

/** Runs `change` while no other instance changes the schema. The lock ends with its holder's connection. */
export function withSchemaLock(
  { db, dialect }: Database,
  change: (db: Kysely<Tables>) => Promise<void>,
): Promise<void> {
  if (dialect === 'postgres') {
    return db
      .transaction()
      .setIsolationLevel('read committed')
      .execute(async (transaction) => {
        await sql`SELECT pg_advisory_xact_lock(${POSTGRES_LOCK})`.execute(transaction);
        await change(transaction);
      });
  }
  return db.connection().execute(async (connection) => {
    if (dialect === 'mysql') {
      const { rows } = await sql<{ held: number }>`SELECT GET_LOCK(${MYSQL_LOCK}, 30) AS held`.execute(connection);
      if (rows[0]?.held !== 1) throw new Error('Another instance is still changing the history tables');
      await change(connection).finally(() => sql`SELECT RELEASE_LOCK(${MYSQL_LOCK})`.execute(connection));
      return;
    }
    await sql`BEGIN IMMEDIATE`.execute(connection);
    try {
      await change(connection);
      await sql`COMMIT`.execute(connection);
    } catch (error) {
      await sql`ROLLBACK`.execute(connection);
      throw error;
    }
  });
}
