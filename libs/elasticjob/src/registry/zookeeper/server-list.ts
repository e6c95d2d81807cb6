import { isIPv6 } from 'node:net';
import { ElasticJobError } from '../../support/errors.js';

const DEFAULT_PORT = 2181;
const HOST_AND_PORT = /^(?:\[(?<bracketed>[^\]]+)\]|(?<name>[\w.-]+))(?::(?<port>\d{1,5}))?$/;

export interface ServerAddress {
  readonly host: string;
  readonly port: number;
}

/** Reads a ZooKeeper connect string: servers with commas between them, then perhaps a chroot path. */
export function parseServerList(text: string): { servers: ServerAddress[]; chroot: string } {
  const slash = text.includes('/') ? text.indexOf('/') : text.length;
  const entries = text
    .slice(0, slash)
    .split(/[\s,]+/)
    .filter(Boolean);
  const servers = entries.map(parseServer).filter((server) => server !== undefined);
  const chroot = text.slice(slash).trim();
  if (servers.length > 0 && servers.length === entries.length && !chroot.includes(',')) return { servers, chroot };
  // The text may be a URL with a password in it.
  const shown = JSON.stringify(text.slice(text.lastIndexOf('@') + 1, 500));
  throw new ElasticJobError(
    'INVALID_CONFIGURATION',
    `serverLists must be like "zk1:2181,zk2,[::1]:2182", with no scheme or user and at most one "/chroot" at the end, not ${shown}`,
  );
}

function parseServer(entry: string): ServerAddress | undefined {
  if (isIPv6(entry)) return { host: entry, port: DEFAULT_PORT };
  const { bracketed, name, port: digits } = HOST_AND_PORT.exec(entry)?.groups ?? {};
  const host = bracketed && isIPv6(bracketed) ? bracketed : name;
  const port = Number(digits ?? DEFAULT_PORT);
  return host && port >= 1 && port <= 65_535 ? { host, port } : undefined;
}
