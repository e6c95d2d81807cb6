/**
 * The contract between coordination and its store, with ZooKeeper's semantics. Absence and conflict are values;
 * not knowing is an error. Paths are absolute and relative to the namespace: `/` is the namespace node, which
 * `connect` creates.
 *
 * The protocol relies on these orderings:
 * - A session's calls take effect, and settle, in the order in which they were made.
 * - A watcher is called before any call settles that reflects the change or anything after it.
 * - After connecting or reconnecting, reads are at least as new as that moment.
 */
export interface Registry {
  /** For messages. Holds no secret. */
  readonly address: string;
  /** Opens a session that holds a lease, or rejects with `REGISTRY_UNAVAILABLE` within the connection timeout. */
  connect(onEvent: (event: SessionEvent) => void): Promise<Session>;
}

export type SessionEvent =
  /** The link is down. Calls wait until it is back or the session has expired. */
  | 'disconnected'
  /** The same session goes on. Every watcher has just been called. */
  | 'reconnected'
  /** The session may expire soon, so running work must stop. */
  | 'lease-lost'
  | 'lease-regained'
  /** The event loop stood still for a session timeout. Precedes the watchers of the `membership` nodes removed. */
  | 'withdrawn'
  /** Final. Pending and later calls reject with `SessionEndedError`, and no watcher is called again. */
  | 'expired';

export interface Stat {
  readonly version: number;
  /** Server times, in epoch milliseconds. */
  readonly createdAt: number;
  readonly modifiedAt: number;
  /** Rises with each node created. Good for sorting only: ZooKeeper's driver rounds large values. */
  readonly creationOrder: number;
  readonly childCount: number;
  /** Whether this is an ephemeral node of the session that asked. */
  readonly owned: boolean;
}

export interface RegistryNode {
  readonly data: string;
  readonly stat: Stat;
}

/** A `membership` node is ephemeral, and is also removed while the application's event loop is blocked. */
export type CreateMode = 'persistent' | 'ephemeral' | 'ephemeral-sequential' | 'membership';

/** Called at most once, perhaps with nothing changed. Passing one function twice for a path sets one watch. */
export interface Watcher {
  (): void;
  /** Set by an owner that has stopped listening, so that a node that never changes does not keep it in memory. */
  spent?: boolean;
}

export const ANY_VERSION = -1;

/** Reads survive a reconnect. A write that was in flight rejects with `ReplyLostError`. */
export interface Session {
  /** As negotiated with the server. */
  readonly timeoutMilliseconds: number;

  /**
   * The watcher hears of creation, change and removal. Watching takes a second request in case the node is absent.
   * `presumed` saves it: if the node is absent after all, the watcher may be called at once. Do not presume again then.
   */
  get(path: string, watcher?: Watcher, presumed?: boolean): Promise<RegistryNode | undefined>;
  /** The watcher hears of creation, change and removal. */
  exists(path: string, watcher?: Watcher): Promise<Stat | undefined>;
  /** In no order. The watcher hears of a child added or removed, and of the node's own creation or removal. */
  children(path: string, watcher?: Watcher, presumed?: boolean): Promise<string[] | undefined>;

  /** A sequential node's path gains ten digits. A new node's version is not always 0. */
  create(path: string, data: string, mode: CreateMode): Promise<{ path: string } | 'exists' | 'no-parent'>;
  set(path: string, data: string, version: number): Promise<Stat | 'conflict' | 'absent'>;
  remove(path: string, version: number): Promise<'removed' | 'conflict' | 'absent' | 'not-empty'>;

  /** True only while the session cannot have expired: a recent write succeeded. */
  hasLease(): boolean;
  /** The server's clock, from the last write's time plus monotonic time since. Errs on the early side. */
  serverTime(): number;
  /** Has this process group killed, before the session closes, if the application dies. Returns the undo. */
  guardProcessGroup(processGroupId: number): () => void;

  /** Removes the session's ephemeral nodes and leaves no timer or process behind. Prompt even when disconnected. */
  close(): Promise<void>;
}

/** The write may or may not have happened. A read made now tells which. */
export class ReplyLostError extends Error {
  override readonly name: string = 'ReplyLostError';
}

export class SessionEndedError extends Error {
  override readonly name: string = 'SessionEndedError';
}
