import { readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import type Sqlite from 'better-sqlite3';
import { type Dialect, Kysely, MysqlDialect, PostgresDialect, SqliteDialect } from 'kysely';
import type * as Mysql from 'mysql2';
import type Postgres from 'pg';
import { ElasticJobError } from '../../support/errors.js';
import { importOptional } from '../../support/optional-package.js';
import type { DatabaseTarget, ServerTarget } from './database-target.js';
import type { Tables } from './schema.js';

export interface Database {
  readonly db: Kysely<Tables>;
  readonly dialect: DatabaseTarget['dialect'];
  readonly address: string;
  /** Returns at once, even when the server does not answer. */
  close(): Promise<void>;
}

const CONNECTIONS = 4;
const CONNECT_MILLISECONDS = 5_000;
/** A connection that is silent for this long is ended, so that no query waits for ever on a lost server. */
const SILENCE_MILLISECONDS = 60_000;
/** SQLite waits for another process's lock on the event loop, so it may wait only briefly. */
const SQLITE_LOCK_MILLISECONDS = 20;

function tlsOptions({ tls, authorityFile }: ServerTarget): { rejectUnauthorized: boolean; ca?: string } | undefined {
  return tls && { rejectUnauthorized: tls === 'verified', ca: authorityFile && readFileSync(authorityFile, 'utf8') };
}

async function mysqlDialect(target: ServerTarget, newSocket: () => Socket): Promise<Dialect> {
  const { default: mysql } = await importOptional<{ default: typeof Mysql }>('mysql2', 'History in MySQL');
  const { host, port, user, password, database } = target;
  const ssl = tlsOptions(target);
  const pool = mysql.createPool({
    ...{ host, port, user, password, database },
    ssl: ssl && { ...ssl, verifyIdentity: ssl.rejectUnauthorized },
    stream: () => newSocket().connect(port, host),
    connectionLimit: CONNECTIONS,
    connectTimeout: CONNECT_MILLISECONDS,
    charset: 'utf8mb4',
    timezone: 'Z',
    decimalNumbers: true,
  });
  // The driver escapes with backslashes, which a server's own mode may forbid. And outside strict mode,
  // a character that a table of Java's cannot hold costs that character instead of the row.
  pool.on('connection', (connection) => {
    connection.query("SET sql_mode = 'NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', autocommit = 1", (error) => {
      if (error) connection.destroy();
    });
  });
  return new MysqlDialect({ pool });
}

async function postgresDialect(target: ServerTarget, newSocket: () => Socket): Promise<Dialect> {
  const { default: pg } = await importOptional<{ default: typeof Postgres }>('pg', 'History in PostgreSQL');
  const { host, port, user, password, database, schema } = target;
  const types = new pg.TypeOverrides();
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({
    ...{ host, port, user, password, database, types },
    ssl: tlsOptions(target),
    stream: newSocket,
    options: schema && `-c search_path=${schema.replace(/[\\\s]/g, '\\$&')}`,
    max: CONNECTIONS,
    connectionTimeoutMillis: CONNECT_MILLISECONDS,
  });
  // A broken connection fails its query and leaves the pool. With no listener it would also end the process.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  return new PostgresDialect({ pool });
}

async function sqliteDialect(file: string): Promise<Dialect> {
  const { default: Driver } = await importOptional<{ default: typeof Sqlite }>('better-sqlite3', 'History in SQLite');
  let database: Sqlite.Database;
  try {
    database = new Driver(file, { timeout: SQLITE_LOCK_MILLISECONDS });
  } catch (cause) {
    const message = `The SQLite file "${file}" in "tracing" cannot be opened: ${(cause as Error).message}`;
    throw new ElasticJobError('INVALID_CONFIGURATION', message, { cause });
  }
  return new SqliteDialect({ database });
}

/** Loads the driver. The first query makes the first connection. */
export async function openDatabase(target: DatabaseTarget): Promise<Database> {
  const sockets = new Set<Socket>();
  const newSocket = (): Socket => {
    const socket = new Socket().setNoDelay();
    socket.setTimeout(SILENCE_MILLISECONDS, () => socket.destroy(new Error('The database does not answer')));
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    return socket;
  };
  const dialect = await (target.dialect === 'sqlite'
    ? sqliteDialect(target.address)
    : (target.dialect === 'mysql' ? mysqlDialect : postgresDialect)(target, newSocket));
  const db = new Kysely<Tables>({ dialect });
  return {
    db,
    dialect: target.dialect,
    address: target.address,
    async close(): Promise<void> {
      const ended = db.destroy().catch(() => undefined);
      // Idle connections say goodbye within this turn of the event loop. The others are stuck.
      await new Promise(setImmediate);
      for (const socket of sockets) socket.destroy(new Error('History is closed'));
      if (target.dialect === 'sqlite') await ended;
    },
  };
}
