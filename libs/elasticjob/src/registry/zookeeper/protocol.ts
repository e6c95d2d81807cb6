/**
 * What the application and its keeper say to each other. Each direction is one ordered stream, and calls are answered
 * in order, so replies need no ids. Paths are the server's. Times are on the host's monotonic clock.
 */
import type { ElasticJobErrorCode } from '../../support/errors.js';
import type { CreateMode, RegistryNode, Stat } from '../registry.js';
import type { Change } from '../watch-table.js';
import type { ServerAddress } from './server-list.js';

export type ReadCall = readonly [
  operation: 'get' | 'exists' | 'children',
  path: string,
  watch: boolean,
  presumed?: boolean,
];
export type CreateCall = readonly [operation: 'create', path: string, data: string, mode: CreateMode];
export type SetCall = readonly [operation: 'set', path: string, data: string, version: number];
export type RemoveCall = readonly [operation: 'remove', path: string, version: number];
export type Call = ReadCall | CreateCall | SetCall | RemoveCall;

export type Value = RegistryNode | Stat | string[] | { path: string } | string | null;
export type Answer = readonly ['value', Value] | readonly ['error', code: ElasticJobErrorCode, reason: string];

export interface Credentials {
  readonly id: string;
  readonly password: string;
}

/** The newest writes seen. A server that is behind them has been restored from a backup. */
export interface HighWater {
  readonly transaction: number;
  readonly probeCreation: number;
  readonly probeVersion: number;
}

export interface KeeperSettings {
  readonly servers: readonly ServerAddress[];
  readonly root: string;
  readonly sessionTimeoutMilliseconds: number;
  readonly digest: string | undefined;
}

/** What a keeper must know of the one that it replaces. */
export interface Handover {
  readonly credentials?: Credentials;
  readonly lastServer?: string;
  readonly highWater?: HighWater;
  readonly membership: readonly string[];
  readonly processGroups: readonly number[];
}

export type ToKeeper =
  | Call
  | readonly ['start', KeeperSettings, Handover]
  /** Calls after this one were made knowing of that attachment. The keeper drops all others. */
  | readonly ['resume', attachment: number]
  | readonly ['guard' | 'unguard', processGroupId: number]
  | readonly ['ping']
  | readonly ['close'];

export type FromKeeper =
  | Answer
  | readonly ['change', Change, path: string]
  | readonly ['attached', attachment: number, Credentials, timeoutMilliseconds: number, server: string]
  /** No call that is still unanswered will be answered. */
  | readonly ['detached']
  | readonly ['lease', until: number, HighWater]
  /** Server time minus monotonic time. */
  | readonly ['clock', offset: number]
  | readonly ['pong', at: number]
  | readonly ['withdrawn']
  | readonly ['trouble', reason: string]
  | readonly ['ended', code: ElasticJobErrorCode, reason: string];

/** The application shows that its event loop turns this often. */
export const PINGS_PER_TIMEOUT = 10;

export function isRead(call: Call): call is ReadCall {
  return call[0] === 'get' || call[0] === 'exists' || call[0] === 'children';
}

/** Keeps the set of paths that may be membership nodes. With no answer, the call may or may not take effect. */
export function trackMembership(paths: Set<string>, call: Call, answer?: Answer): void {
  if (call[0] === 'create' && call[3] === 'membership') paths.add(call[1]);
  else if (paths.size > 0 && answer?.[0] === 'value' && (call[0] === 'create' || call[0] === 'remove')) {
    if (answer[1] === 'removed' || typeof answer[1] === 'object') paths.delete(call[1]);
  }
}
