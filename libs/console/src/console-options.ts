import { z } from 'zod';
import type { ElasticJobModuleOptions } from '../../elasticjob/src/config/module-options.js';
import { parseOptions } from '../../elasticjob/src/config/parse-options.js';
import { PASSWORD_HASH, TOKEN_HASH } from './auth/credentials.js';

/** A viewer sees everything. An operator can also change things. */
export type ConsoleRole = 'viewer' | 'operator';

/** Who makes a request. The name goes into the audit trail. */
export interface ConsoleIdentity {
  name: string;
  role: ConsoleRole;
}

/** Someone who logs in to the page. */
export interface ConsoleUser extends ConsoleIdentity {
  /** From `elasticjob hash-password` or `hashPassword()`. */
  passwordHash: string;
}

/** A program that sends `Authorization: Bearer`. */
export interface ConsoleToken extends ConsoleIdentity {
  /** From `elasticjob create-token` or `createApiToken()`. */
  tokenHash: string;
}

/** What the standalone and the mounted console have in common. */
export interface ConsoleOptions {
  users?: ConsoleUser[];
  tokens?: ConsoleToken[];
  /** The host names that it answers to, besides `localhost` and IP addresses. `'*'` admits any. */
  allowedHosts?: string[];
  /** How long a login lasts. Default: 12 hours. */
  sessionMilliseconds?: number;
  /** What to call the application's own cluster. Default: `default`. */
  name?: string;
  /** Further namespaces or clusters by name, each with the module's options. The console joins them as a client. */
  clusters?: Record<string, ElasticJobModuleOptions>;
}

const identitySchema = z.object({ name: z.string().min(1).max(100), role: z.enum(['viewer', 'operator']) });

const uniquelyNamed = <Entry extends z.ZodType<ConsoleIdentity>>(entry: Entry): z.ZodDefault<z.ZodArray<Entry>> =>
  z
    .array(entry)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'two entries have the same name')
    .default([]);

const hash = (pattern: RegExp, command: string): z.ZodString => {
  const error = `expected a hash made by "elasticjob ${command}"`;
  return z.string(error).regex(pattern, error);
};

export const consoleOptionsSchema = z.strictObject({
  users: uniquelyNamed(z.strictObject({ ...identitySchema.shape, passwordHash: hash(PASSWORD_HASH, 'hash-password') })),
  tokens: uniquelyNamed(z.strictObject({ ...identitySchema.shape, tokenHash: hash(TOKEN_HASH, 'create-token') })),
  allowedHosts: z
    .array(
      z
        .string()
        .toLowerCase()
        .regex(/^(\*|[\w.-]+)$/, 'expected a host name with no scheme or port, or "*"'),
    )
    .default([]),
  sessionMilliseconds: z
    .int()
    .min(1000)
    .max(365 * 86_400_000)
    .default(12 * 3_600_000),
  name: z.string().min(1).default('default'),
});

type Clusters = Required<Pick<ConsoleOptions, 'clusters'>>;

export type ResolvedConsoleOptions = z.output<typeof consoleOptionsSchema> & Clusters;

/** Each cluster's options are left for the module's own schema. */
export function resolveConsoleOptions<Output>(
  schema: z.ZodType<Output>,
  { clusters = {}, ...own }: ConsoleOptions,
): Output & Clusters {
  return { ...parseOptions(schema, own, { code: 'INVALID_CONFIGURATION' }), clusters };
}
