import type { Change } from '../../watch-table.js';
import type { Credentials, KeeperSettings } from '../protocol.js';
import { type Completion, type Driver, type DriverStat, type Handle, STATE } from './driver.js';

const CHANGES: Record<string, Change> = {
  created: 'existence',
  deleted: 'existence',
  changed: 'data',
  child: 'children',
};
/** Connection loss, marshalling, timeout, invalid state, session expired, closing, session moved. */
const BROKEN_LINK_CODES: ReadonlySet<number> = new Set([-4, -5, -7, -9, -112, -116, -118]);
/** Everything, for the user that this connection has authenticated as. */
const CREATOR_ONLY = [{ perm: 31, scheme: 'auth', auth: '' }];

/** Not every change is followed by a read. */
const MOST_REMEMBERED = 30_000;

export type LinkFailure = 'expired' | 'refused the connection' | 'did not answer';

/**
 * One connection to one server. The driver's own reconnection stalls, and can loop for ever on restoring watches, so a
 * link is dropped at its first fault. From then on it calls no completion.
 */
export class Link {
  onChange: (change: Change, path: string) => void = () => undefined;
  onLost: () => void = () => undefined;
  private readonly handle: Handle;
  private alive: boolean = true;
  private readonly justChanged: Set<string> = new Set();

  constructor(
    driver: Driver,
    readonly server: string,
  ) {
    this.handle = new driver();
  }

  get credentials(): Credentials {
    return { id: this.handle.client_id, password: this.handle.client_password };
  }

  get timeoutMilliseconds(): number {
    return this.handle.timeout;
  }

  /** Attaches to the session with these credentials, or else starts one. */
  open(
    settings: KeeperSettings,
    credentials: Credentials | undefined,
    patience: number,
  ): Promise<LinkFailure | undefined> {
    return new Promise((resolve) => {
      const finish = (failure?: LinkFailure): void => {
        clearInterval(poll);
        resolve(failure);
      };
      // The driver has no event for a connection that fails before it is established.
      const deadline = performance.now() + patience;
      const poll = setInterval(() => {
        const trying = this.handle.state === STATE.connecting || this.handle.state === STATE.associating;
        if (trying && performance.now() < deadline) return;
        this.alive = false;
        this.handle.close();
        finish(trying ? 'did not answer' : 'refused the connection');
      }, 5);

      this.handle.emit = (event, _handle, detail) => {
        if (!this.alive) return;
        const change = CHANGES[event];
        if (change) return this.changed(change, detail as string, event !== 'deleted');
        // Promises settle inside the driver's callbacks, where closing a handle aborts the process.
        if (event === 'connect') {
          clearInterval(poll);
          if (settings.digest) this.handle.add_auth('digest', settings.digest, () => undefined);
          return finish();
        }
        if (event === 'close' && detail === STATE.expired) setImmediate(finish, 'expired');
        if (event === 'close' || event === 'connecting') this.lose();
      };
      this.handle.init({
        connect: this.server,
        timeout: settings.sessionTimeoutMilliseconds,
        debug_level: 0,
        // Otherwise the driver reads /dev/urandom after every reply, to shuffle this list of one server.
        host_order_deterministic: true,
        // With the default, a few wake-ups that bring no reply make the driver end a healthy session.
        response_counter_limit: 2e9,
        client_id: credentials?.id,
        client_password: credentials?.password,
      });
    });
  }

  get(path: string, watch: boolean, done: Completion<DriverStat, Buffer | null>): void {
    this.check(this.alive && this.handle.a_get(path, watch, this.guard(done)));
  }

  exists(path: string, watch: boolean, done: Completion<DriverStat>): void {
    this.check(this.alive && this.handle.a_exists(path, watch, this.guard(done)));
  }

  children(path: string, watch: boolean, done: Completion<string[]>): void {
    this.check(this.alive && this.handle.a_get_children(path, watch, this.guard(done)));
  }

  create(path: string, data: string, flags: number, done: Completion<string>): void {
    this.check(this.alive && this.handle.a_create(path, data, flags, this.guard(done)));
  }

  set(path: string, data: string, version: number, done: Completion<DriverStat>): void {
    this.check(this.alive && this.handle.a_set(path, data, version, this.guard(done)));
  }

  protect(path: string, done: Completion): void {
    this.check(this.alive && this.handle.a_set_acl(path, -1, CREATOR_ONLY, this.guard(done)));
  }

  remove(path: string, version: number, done: Completion): void {
    this.check(this.alive && this.handle.a_delete_(path, version, this.guard(done)));
  }

  /** Whether the last news of this node was that it exists. Each piece of news answers once. */
  wasJustSeen(path: string): boolean {
    return this.justChanged.delete(path);
  }

  /** Asks the server to end the session. The driver does not say whether it did. */
  closeSession(): void {
    this.drop(() => undefined);
  }

  private changed(change: Change, path: string, exists: boolean): void {
    if (this.justChanged.size >= MOST_REMEMBERED) this.justChanged.clear();
    if (exists) this.justChanged.add(path);
    else this.justChanged.delete(path);
    this.onChange(change, path);
  }

  private lose(): void {
    this.drop(() => {
      // Closing a connected handle would end the session. Exiting does not, and the application starts a new keeper.
      if (this.handle.state === STATE.connected) process.exit(1);
    });
  }

  private drop(beforeClosing: () => void): void {
    if (!this.alive) return;
    this.alive = false;
    setImmediate(() => {
      beforeClosing();
      this.handle.close();
      this.onLost();
    });
  }

  private guard<First, Second>(done: Completion<First, Second>): Completion<First, Second> {
    return (code, text, first, second) => {
      if (code !== 0 && BROKEN_LINK_CODES.has(code)) this.lose();
      else if (this.alive) done(code, text, first, second);
    };
  }

  private check(submitted: number | false): void {
    if (submitted !== 0) this.lose();
  }
}

export interface Completed<First, Second> {
  readonly code: number;
  readonly text: string;
  readonly first: First;
  readonly second: Second;
}

/** A call on a link as a promise. It never settles if the link is lost, which abandons the steps after it. */
export function completed<First, Second>(
  start: (done: Completion<First, Second>) => void,
): Promise<Completed<First, Second>> {
  return new Promise((resolve) => start((code, text, first, second) => resolve({ code, text, first, second })));
}
