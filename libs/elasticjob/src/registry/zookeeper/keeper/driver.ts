import { createRequire } from 'node:module';
import { dirname } from 'node:path';

export const CODE = {
  ok: 0,
  noNode: -101,
  noAuth: -102,
  badVersion: -103,
  ephemeralParent: -108,
  nodeExists: -110,
  notEmpty: -111,
} as const;

export const STATE = { connecting: 1, associating: 2, connected: 3, expired: -112 } as const;

export interface DriverStat {
  readonly czxid: number;
  readonly mzxid: number;
  readonly version: number;
  readonly ctime: Date;
  readonly mtime: Date;
  readonly numChildren: number;
  /** In hexadecimal; "0" for a persistent node. */
  readonly ephemeralOwner: string;
  readonly createdInThisSession: boolean;
}

export type Completion<First = unknown, Second = unknown> = (
  code: number,
  text: string,
  first: First,
  second: Second,
) => void;

/** The addon's own object. Each call returns 0 if its completion will be called. */
export interface Handle {
  emit: (event: string, handle: Handle, detail: string | number) => void;
  readonly state: number;
  readonly timeout: number;
  readonly client_id: string;
  readonly client_password: string;
  init(options: Record<string, unknown>): unknown;
  close(): void;
  add_auth(scheme: string, secret: string, done: Completion): number;
  a_get(path: string, watch: boolean, done: Completion<DriverStat, Buffer | null>): number;
  a_exists(path: string, watch: boolean, done: Completion<DriverStat>): number;
  a_get_children(path: string, watch: boolean, done: Completion<string[]>): number;
  a_create(path: string, data: string, flags: number, done: Completion<string>): number;
  a_set(path: string, data: string, version: number, done: Completion<DriverStat>): number;
  a_set_acl(
    path: string,
    version: number,
    acl: { perm: number; scheme: string; auth: string }[],
    done: Completion,
  ): number;
  a_delete_(path: string, version: number, done: Completion): number;
}

export type Driver = new () => Handle;

/** Loads the addon without the package's JavaScript wrapper, which formats every call for its log even when that is off. */
export function loadDriver(): Driver {
  const manifest = createRequire(import.meta.url).resolve('zookeeper/package.json');
  const loadAddon = createRequire(manifest)('node-gyp-build') as (folder: string) => { ZooKeeper: Driver };
  return loadAddon(dirname(manifest)).ZooKeeper;
}
