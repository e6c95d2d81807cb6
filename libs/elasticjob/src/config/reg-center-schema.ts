import { isIPv6 } from 'node:net';
import { z } from 'zod';
import { EmbeddedStore } from '../registry/embedded/embedded-store.js';
import { flag, list, parsedBy, text, wholeNumber } from './field-schemas.js';
import { nodeNameProblem } from './job-name.js';

export interface RegCenterOptions {
  /** ZooKeeper's servers as `host:port`, separated by commas, with an optional chroot suffix. */
  serverLists?: string | readonly string[];
  /** The node under which everything is kept. Instances with the same namespace form one cluster. */
  namespace?: string;
  /** How long ZooKeeper waits for a silent instance before its shards move. Default: 10000. */
  sessionTimeoutMilliseconds?: number;
  /** How long the boot waits for ZooKeeper. Default: 15000. */
  connectionTimeoutMilliseconds?: number;
  /** `user:password`. Nodes are then made for this user only. */
  digest?: string;
  /** A registry in memory, in place of ZooKeeper: `true`, or a store that instances in one process share. */
  embedded?: boolean | EmbeddedStore;
}

export type ResolvedRegCenter =
  | { readonly embedded: true | EmbeddedStore; readonly namespace: string }
  | {
      readonly embedded?: undefined;
      /** `host:port,host:port`. A chroot suffix has become the start of `namespace`. */
      readonly serverLists: string;
      readonly namespace: string;
      readonly sessionTimeoutMilliseconds: number;
      readonly connectionTimeoutMilliseconds: number;
      readonly digest?: string;
    };

const SERVERS = 'expected host:port, separated by commas, such as "zk1:2181,zk2:2181"';
const NAMESPACE = 'expected a name such as "elastic-job"';

function parseServers(given: string | string[]): { servers: string; chroot: string[] } {
  const all = [given].flat().join(',');
  if (/[，：；、]/.test(all)) throw new Error('it has a full-width comma or colon; type "," and ":"');
  if (all.includes('://')) throw new Error(`${SERVERS}, with no scheme`);
  const [addresses = '', ...chroot] = all.trim().split('/');
  if (chroot.some((part) => part.includes(','))) throw new Error('a chroot suffix goes once, after the last server');
  const servers = addresses.split(/[\s,]+/).filter(Boolean);
  if (servers.length === 0) throw new Error(SERVERS);
  return { servers: servers.map(parseServer).join(','), chroot: parsePath(chroot.join('/')) };
}

function parseServer(server: string): string {
  const [, host, ipv6, port = '2181'] = /^([\w.-]+|\[(.+)\])(?::(\d+))?$/.exec(server) ?? [];
  if (host === undefined && server.split(':').length > 2 && !/[;@]/.test(server)) {
    throw new Error('an IPv6 address goes in brackets, such as "[::1]:2181"');
  }
  if (host === undefined || /^\d+$/.test(host) || (ipv6 !== undefined && !isIPv6(ipv6))) throw new Error(SERVERS);
  if (Number(port) < 1 || Number(port) > 65_535) throw new Error('a port must be 1 to 65535');
  return `${host}:${port}`;
}

function parsePath(path: string): string[] {
  const names = path.trim().split('/').filter(Boolean);
  const problem = names.map(nodeNameProblem).find(Boolean);
  if (problem) throw new Error(`${problem}; ${NAMESPACE}`);
  return names;
}

const RETRIES = 'the connection is retried for connectionTimeoutMilliseconds at boot, and without end afterwards';

/** Java's keys that are accepted and do nothing, each with the reason. */
export const IGNORED_REG_CENTER_OPTIONS = {
  baseSleepTimeMilliseconds: RETRIES,
  maxSleepTimeMilliseconds: RETRIES,
  maxRetries: RETRIES,
} as const;

export const regCenterSchema = z
  .strictObject({
    serverLists: z.union([text, list(text)], { error: SERVERS }).transform(parsedBy(parseServers)),
    namespace: text.transform(parsedBy(parsePath)),
    sessionTimeoutMilliseconds: wholeNumber(0, 2 ** 31 - 1),
    connectionTimeoutMilliseconds: wholeNumber(0, 2 ** 31 - 1),
    digest: text.regex(/^[^:]+:./, 'expected "user:password"'),
    embedded: z.union([flag, z.instanceof(EmbeddedStore)], { error: 'expected true, false or an EmbeddedStore' }),
    baseSleepTimeMilliseconds: wholeNumber(0),
    maxSleepTimeMilliseconds: wholeNumber(0),
    maxRetries: wholeNumber(0),
  })
  .partial();

export type ParsedRegCenter = z.output<typeof regCenterSchema>;

/** There is no falling back to the embedded registry: every replica would run every job. */
export function requireRegistry(given: ParsedRegCenter, context: z.RefinementCtx): void {
  const missing = (key: string, message: string): void =>
    context.addIssue({ code: 'custom', path: ['regCenter', key], message });
  if (given.embedded) return;
  if (!given.serverLists) missing('serverLists', `${SERVERS} (or, for a single process, set regCenter.embedded)`);
  if (!given.namespace?.length) missing('namespace', NAMESPACE);
}

export function resolveRegCenter(given: ParsedRegCenter): ResolvedRegCenter {
  const { embedded, serverLists, namespace = [] } = given;
  if (embedded || !serverLists) return { embedded: embedded || true, namespace: namespace.join('/') || 'elastic-job' };
  return {
    serverLists: serverLists.servers,
    namespace: [...serverLists.chroot, ...namespace].join('/'),
    // As in Java, 0 asks for the default.
    sessionTimeoutMilliseconds: given.sessionTimeoutMilliseconds || 10_000,
    connectionTimeoutMilliseconds: given.connectionTimeoutMilliseconds || 15_000,
    digest: given.digest,
  };
}
