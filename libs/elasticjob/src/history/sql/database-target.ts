import type { ResolvedTracingOptions } from '../../config/tracing-options.js';
import { ElasticJobError } from '../../support/errors.js';

export interface ServerTarget {
  readonly dialect: 'mysql' | 'postgres';
  /** For messages. Holds no secret. */
  readonly address: string;
  readonly host: string;
  readonly port: number;
  readonly database: string;
  readonly user?: string;
  readonly password?: string;
  /** `unverified` encrypts and accepts any certificate. */
  readonly tls?: 'verified' | 'unverified';
  /** The file of the authority that signed the server's certificate. */
  readonly authorityFile?: string;
  readonly schema?: string;
}

export type DatabaseTarget = ServerTarget | { readonly dialect: 'sqlite'; readonly address: string };

const DIALECTS: ReadonlyMap<string, ServerTarget['dialect']> = new Map([
  ['mysql:', 'mysql'],
  ['mariadb:', 'mysql'],
  ['postgres:', 'postgres'],
  ['postgresql:', 'postgres'],
]);

/** The URL is never quoted, as it may hold a password. */
function refuse(cause: string): never {
  throw new ElasticJobError(
    'INVALID_CONFIGURATION',
    `The URL in "tracing" ${cause}. Accepted: mysql://user:password@host:3306/database, ` +
      'postgres://user:password@host:5432/database or sqlite:path/to/file, each with or without "jdbc:" in front',
  );
}

function decode(part: string): string | undefined {
  try {
    return decodeURIComponent(part) || undefined;
  } catch {
    return refuse('holds a "%" that is not written as %25');
  }
}

/** Reads the spellings of libpq, pgJDBC, Connector/J and MariaDB's connector. */
function tlsOf(parameters: ReadonlyMap<string, string>, dialect: ServerTarget['dialect']): ServerTarget['tls'] {
  const isOn = (name: string): boolean => /^(true|1)$/i.test(parameters.get(name) ?? '');
  const mode = parameters.get('sslmode')?.toLowerCase();
  if (mode === undefined) {
    if (isOn('ssl')) return 'verified';
    if (dialect === 'mysql' && isOn('usessl')) return isOn('verifyservercertificate') ? 'verified' : 'unverified';
    return undefined;
  }
  if (/^verify[-_](ca|full|identity)$/.test(mode)) return 'verified';
  if (/^(required?|trust|no-verify)$/.test(mode)) return 'unverified';
  return /^(disabled?|allow|prefer(red)?)$/.test(mode) ? undefined : refuse('has an unknown sslmode');
}

export function databaseTarget({ url, dataSource }: ResolvedTracingOptions): DatabaseTarget {
  const text = (url || dataSource?.url || '').trim().replace(/^jdbc:/i, '');
  const file = /^sqlite:(?:\/\/)?([^?]*)/i.exec(text)?.[1];
  if (file !== undefined) return file ? { dialect: 'sqlite', address: file } : refuse('names no file');

  if (!URL.canParse(text)) refuse('cannot be read: name one host, and percent-encode special characters in a password');
  const parsed = new URL(text);
  const dialect = DIALECTS.get(parsed.protocol) ?? refuse('is not for MySQL, PostgreSQL or SQLite');
  if (!parsed.hostname || parsed.hostname.includes(',')) refuse('must name exactly one host');
  const database = decode(parsed.pathname.slice(1)) ?? refuse('names no database');
  const port = Number(parsed.port) || (dialect === 'mysql' ? 3306 : 5432);
  const parameters = new Map([...parsed.searchParams].map(([name, value]) => [name.toLowerCase(), value]));
  return {
    dialect,
    address: `${dialect}://${parsed.hostname}:${port}/${database}`,
    host: parsed.hostname.replace(/^\[|]$/g, ''),
    port,
    database,
    user: dataSource?.username || (decode(parsed.username) ?? parameters.get('user')),
    password: dataSource?.password || (decode(parsed.password) ?? parameters.get('password')),
    tls: tlsOf(parameters, dialect),
    authorityFile: parameters.get('sslrootcert'),
    schema: parameters.get('currentschema') ?? parameters.get('schema'),
  };
}
