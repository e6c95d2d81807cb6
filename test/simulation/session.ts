import type { StoreClient } from '../../libs/elasticjob/src/registry/embedded/embedded-store.js';
import {
  ANY_VERSION,
  type CreateMode,
  ReplyLostError,
  type Session,
  SessionEndedError,
  type SessionEvent,
  type Watcher,
} from '../../libs/elasticjob/src/registry/registry.js';
import { type WatchKind, WatchTable } from '../../libs/elasticjob/src/registry/watch-table.js';
import type { Cancel } from '../../libs/elasticjob/src/support/clock.js';
import type { Ensemble, Follower } from './ensemble.js';
import type { Machine } from './machine.js';
import type { Dice } from './random.js';

export const SESSION_TIMEOUT = 3000;
const LEASE = (SESSION_TIMEOUT * 2) / 3;

/** A safeguard taken out, to show that the checks notice. */
export type Sabotage = 'version-check' | 'lease-check';

interface Call {
  readonly isWrite: boolean;
  readonly act: () => unknown;
  readonly resolve: (value: never) => void;
  readonly reject: (error: Error) => void;
  sent: boolean;
}

/** The registry contract over a link that is slow, drops, and outlives or predeceases its process. */
export class SimulatedSession implements Session {
  readonly timeoutMilliseconds = SESSION_TIMEOUT;
  private follower: Follower;
  private readonly client: StoreClient;
  private readonly watches = new WatchTable();
  /** Watchers that the server has fired, and whose announcement has not arrived. */
  private readonly announced = new Set<Watcher[]>();
  private readonly calls = new Set<Call>();
  private instanceId?: string;
  private linked = true;
  private answering = false;
  /** An announcement may have been lost, so no later reply gets through either. */
  private deaf = false;
  /** Messages of an earlier connection are dropped. */
  private connection = 0;
  private arrivals = { server: 0, client: 0 };
  private leaseUntil = Infinity;
  private leaseLost = false;
  private cutTimers: Cancel[] = [];
  private endedAtServer = false;
  private ended = false;

  constructor(
    private readonly ensemble: Ensemble,
    private readonly machine: Machine,
    private readonly dice: Dice,
    private readonly onEvent: (event: SessionEvent) => void,
    private readonly sabotage?: Sabotage,
  ) {
    this.follower = dice.pick(ensemble.followers);
    this.client = {
      expired: () => undefined,
      changed: (change, path) => {
        // A reply that gets through a link being cut still comes after the announcements before it.
        const heard = this.follower.applying && (this.linked || this.answering);
        this.deaf ||= this.follower.applying && !heard;
        const watchers = heard ? this.watches.take(change, path) : [];
        if (watchers.length === 0) return;
        this.announced.add(watchers);
        this.send('client', () => this.announced.delete(watchers) && watchers.forEach((watcher) => watcher()));
      },
    };
    ensemble.commit((store) => store.open(this.client));
    this.follower.catchUp();
  }

  get(path: string, watcher?: Watcher, presumed = false) {
    return this.read('data', path, watcher, presumed, () => this.follower.store.get(path, this.client));
  }

  async exists(path: string, watcher?: Watcher) {
    return (await this.get(path, watcher))?.stat;
  }

  children(path: string, watcher?: Watcher, presumed = false) {
    return this.read('children', path, watcher, presumed, () => this.follower.store.children(path));
  }

  private async read<Value>(
    kind: WatchKind,
    path: string,
    watcher: Watcher | undefined,
    presumed: boolean,
    look: () => Value,
  ) {
    const value = await this.call(false, () => {
      const found = look();
      if (found || !presumed) this.watches.add(kind, path, watcher);
      return found;
    });
    if (!value && presumed) watcher?.();
    return value;
  }

  create(path: string, data: string, mode: CreateMode) {
    return this.call(true, () => {
      const result = this.ensemble.commit((store) => store.create(path, data, mode, this.client));
      if (typeof result === 'string') return result;
      if (mode === 'ephemeral-sequential') this.instanceId = result.path.split('/').at(-1);
      this.stored(path, data);
      return result;
    });
  }

  set(path: string, data: string, version: number) {
    const checked = this.sabotage === 'version-check' && path.includes('/shards/') ? ANY_VERSION : version;
    return this.call(true, () => {
      const result = this.ensemble.commit((store) => store.set(path, data, checked, this.client));
      if (typeof result === 'object') this.stored(path, data);
      return result;
    });
  }

  remove(path: string, version: number) {
    return this.call(true, () => this.ensemble.commit((store) => store.remove(path, version)));
  }

  hasLease() {
    return this.sabotage === 'lease-check' || (!this.ended && this.ensemble.clock.now() < this.leaseUntil);
  }

  serverTime() {
    return this.ensemble.clock.now();
  }

  guardProcessGroup() {
    return () => undefined;
  }

  close() {
    // What was sent before still arrives.
    if (this.linked) this.send('server', () => this.endAtServer());
    this.end();
    return Promise.resolve();
  }

  /** Nothing passes from now on. The server ends the session after its timeout, unless `heal` comes first. */
  cut(silently: boolean) {
    if (!this.linked || this.endedAtServer) return;
    const { clock } = this.ensemble;
    this.linked = false;
    this.leaseUntil = clock.now() + LEASE;
    // What is under way gets through, or does not.
    if (!silently) this.connection++;
    this.cutTimers = [
      clock.after(silently ? LEASE - 1 : 0, () => this.emit('disconnected')),
      clock.after(LEASE, () => this.machine.whenRunning(() => this.loseLease())),
      clock.after(SESSION_TIMEOUT, () => this.endAtServer()),
    ];
  }

  heal() {
    if (this.linked || this.ended) return;
    for (const cancel of this.cutTimers) cancel();
    if (this.endedAtServer) {
      return this.machine.whenRunning(() => {
        this.loseLease();
        if (this.ended) return;
        this.end();
        this.onEvent('expired');
      });
    }
    this.connection++;
    this.follower = this.dice.pick(this.ensemble.followers);
    this.follower.catchUp();
    this.linked = true;
    this.deaf = false;
    this.leaseUntil = Infinity;
    const watchers = [...this.watches.takeAll(), ...[...this.announced].flat()];
    this.announced.clear();
    const lost = [...this.calls].filter((call) => call.isWrite && call.sent);
    for (const call of lost) this.calls.delete(call);
    this.machine.whenRunning(() => {
      if (this.ended) return;
      for (const watcher of watchers) watcher();
      for (const call of lost) call.reject(new ReplyLostError());
      this.onEvent('reconnected');
      if (this.leaseLost) this.onEvent('lease-regained');
      this.leaseLost = false;
    });
    for (const call of this.calls) this.transmit(call);
  }

  /** As the keeper does when the application's event loop has stood still for a session timeout. */
  withdraw() {
    if (!this.linked || this.endedAtServer) return;
    this.emit('withdrawn');
    this.ensemble.commit((store) => store.removeMembership(this.client));
  }

  /** As the keeper does when the application has died. */
  closeForDeadApplication() {
    if (this.linked) this.send('server', () => this.endAtServer());
  }

  private stored(path: string, data: string) {
    this.ensemble.onStored(path, data);
    this.machine.onStored(path);
  }

  private loseLease() {
    if (this.leaseLost || this.ended || this.linked) return;
    this.leaseLost = true;
    this.onEvent('lease-lost');
  }

  private emit(event: SessionEvent) {
    this.machine.whenRunning(() => this.ended || this.onEvent(event));
  }

  private end() {
    this.ended = true;
    for (const call of this.calls) call.reject(new SessionEndedError());
    this.calls.clear();
  }

  private endAtServer() {
    if (this.endedAtServer) return;
    this.endedAtServer = true;
    if (this.instanceId) this.ensemble.sessionEnds[this.instanceId] = this.ensemble.clock.now();
    this.ensemble.commit((store) => store.close(this.client));
  }

  private call<Result>(isWrite: boolean, act: () => Result): Promise<Result> {
    if (this.ended) return Promise.reject(new SessionEndedError());
    return new Promise((resolve, reject) => {
      const call = { isWrite, act, resolve, reject, sent: false };
      this.calls.add(call);
      if (this.linked) this.transmit(call);
    });
  }

  private transmit(call: Call) {
    call.sent = true;
    const { connection } = this;
    this.send('server', () => {
      if (this.endedAtServer) return;
      this.answering = true;
      const result = call.act();
      if (call.isWrite) this.follower.catchUp();
      this.answering = false;
      if (connection === this.connection && !this.deaf)
        this.send('client', () => this.calls.delete(call) && call.resolve(result as never));
    });
  }

  /** In order, after a delay. */
  private send(to: 'server' | 'client', deliver: () => void) {
    const { clock } = this.ensemble;
    const { connection } = this;
    const now = clock.now();
    this.arrivals[to] = Math.max(this.arrivals[to], now + this.dice.between(0, this.machine.latency));
    clock.after(this.arrivals[to] - now, () => {
      if (connection !== this.connection) return;
      if (to === 'server') deliver();
      else this.machine.whenRunning(() => this.ended || deliver());
    });
  }
}
