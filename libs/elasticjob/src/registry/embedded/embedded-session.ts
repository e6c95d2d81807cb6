import { below, refusalOf } from '../paths.js';
import {
  type CreateMode,
  type RegistryNode,
  type Session,
  SessionEndedError,
  type SessionEvent,
  type Stat,
  type Watcher,
} from '../registry.js';
import { WatchTable } from '../watch-table.js';
import type { EmbeddedStore, StoreClient } from './embedded-store.js';

const SETTLED = Promise.resolve();

/**
 * A call takes effect at once. Replies, watchers and events each follow in a microtask, and the order of that queue
 * gives the contract's orderings.
 */
export class EmbeddedSession implements Session {
  private readonly watches: WatchTable = new WatchTable();
  private readonly client: StoreClient;
  private ended: boolean = false;

  constructor(
    private readonly store: EmbeddedStore,
    private readonly root: string,
    readonly timeoutMilliseconds: number,
    private readonly onEvent: (event: SessionEvent) => void,
  ) {
    this.client = {
      changed: (change, path) => {
        for (const watcher of this.watches.take(change, path)) void SETTLED.then(() => this.ended || watcher());
      },
      expired: () => {
        this.ended = true;
        this.emit('lease-lost');
        this.emit('expired');
      },
    };
    store.open(this.client);
  }

  get(path: string, watcher?: Watcher): Promise<RegistryNode | undefined> {
    return this.call(path, refusalOf(path), (target) => {
      this.watches.add('data', target, watcher);
      return this.store.get(target, this.client);
    });
  }

  exists(path: string, watcher?: Watcher): Promise<Stat | undefined> {
    return this.call(path, refusalOf(path), (target) => {
      this.watches.add('data', target, watcher);
      return this.store.get(target, this.client)?.stat;
    });
  }

  children(path: string, watcher?: Watcher): Promise<string[] | undefined> {
    return this.call(path, refusalOf(path), (target) => {
      this.watches.add('children', target, watcher);
      return this.store.children(target);
    });
  }

  create(path: string, data: string, mode: CreateMode): ReturnType<Session['create']> {
    return this.call(path, refusalOf(path, data, mode), (target) => {
      const result = this.store.create(target, data, mode, this.client);
      return typeof result === 'string' ? result : { path: result.path.slice(this.root.length) || '/' };
    });
  }

  set(path: string, data: string, version: number): ReturnType<Session['set']> {
    return this.call(path, refusalOf(path, data), (target) => this.store.set(target, data, version, this.client));
  }

  remove(path: string, version: number): ReturnType<Session['remove']> {
    return this.call(path, refusalOf(path), (target) => this.store.remove(target, version));
  }

  hasLease(): boolean {
    return !this.ended;
  }

  serverTime(): number {
    return this.store.clock.now();
  }

  /** The store dies with the application, so no other instance can start the same work. */
  guardProcessGroup(): () => void {
    return () => undefined;
  }

  close(): Promise<void> {
    this.ended = true;
    this.store.close(this.client);
    return SETTLED;
  }

  /** For tests: ends the session as the server does after its timeout. */
  expire(): void {
    this.store.expire(this.client);
  }

  /** For tests: what follows when the event loop has stood still for a session timeout. */
  withdraw(): void {
    if (this.ended) return;
    this.emit('withdrawn');
    this.store.removeMembership(this.client);
  }

  private emit(event: SessionEvent): void {
    void SETTLED.then(() => this.onEvent(event));
  }

  private call<Result>(path: string, refusal: Error | undefined, act: (target: string) => Result): Promise<Result> {
    try {
      if (this.ended) throw new SessionEndedError('The registry session has ended');
      if (refusal) throw refusal;
      const result = act(below(this.root, path));
      return SETTLED.then(() => result);
    } catch (error) {
      return SETTLED.then(() => {
        throw error;
      });
    }
  }
}
