import { systemClock } from '../../support/clock.js';
import { describeError } from '../../support/describe-error.js';
import { ElasticJobError, type ElasticJobErrorCode } from '../../support/errors.js';
import type { Logger } from '../../support/logger.js';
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
import { KeeperProcess } from './keeper-process.js';
import { Lease } from './lease.js';
import { type PendingCall, PendingCalls } from './pending-calls.js';
import {
  type Answer,
  type Call,
  type FromKeeper,
  type Handover,
  type KeeperSettings,
  trackMembership,
} from './protocol.js';

const KEEPER_EXIT_MILLISECONDS = 2_500;
const KEEPER_RETRY_MILLISECONDS = 250;

/**
 * The application's half of a session. Whatever must outlive a connection or a keeper is held here, so that losing
 * either is the same event: writes in flight are lost, reads are sent again, and every watcher is called.
 */
export class ZookeeperSession implements Session {
  timeoutMilliseconds: number;
  private readonly pending: PendingCalls = new PendingCalls();
  private readonly watches: WatchTable = new WatchTable();
  private readonly membership: Set<string> = new Set();
  private readonly processGroups: Set<number> = new Set();
  private keeper!: KeeperProcess;
  private lease: Lease | undefined;
  private attached: boolean = false;
  private clockOffset: number = 0;
  private lastTrouble: string | undefined;
  private opening: { resolve(): void; reject(error: Error): void } | undefined;
  private closing: Promise<void> | undefined;
  private cancelRestart: (() => void) | undefined;
  // These two hold secrets, which must not show when the object is logged.
  readonly #settings: KeeperSettings;
  #handover: Pick<Handover, 'credentials' | 'lastServer' | 'highWater'> = {};

  constructor(
    settings: KeeperSettings,
    private readonly address: string,
    private readonly logger: Logger,
    private readonly onEvent: (event: SessionEvent) => void,
  ) {
    this.#settings = settings;
    this.timeoutMilliseconds = settings.sessionTimeoutMilliseconds;
  }

  open(timeoutMilliseconds: number): Promise<void> {
    this.startKeeper();
    const giveUp = (): void => {
      const reason = `no session within ${timeoutMilliseconds} ms (${this.lastTrouble ?? 'no answer'})`;
      if (this.opening)
        this.end('REGISTRY_UNAVAILABLE', `${reason}. Check regCenter.serverLists and that ZooKeeper runs`);
    };
    // The immediate lets in an answer that arrived while the event loop was busy.
    const cancel = systemClock.after(timeoutMilliseconds, () => setImmediate(giveUp));
    return new Promise<void>((resolve, reject) => (this.opening = { resolve, reject })).finally(cancel);
  }

  get(path: string, watcher?: Watcher, presumed = false): Promise<RegistryNode | undefined> {
    return this.call(['get', this.onServer(path), !!watcher, presumed], refusalOf(path), watcher);
  }

  exists(path: string, watcher?: Watcher): Promise<Stat | undefined> {
    return this.call(['exists', this.onServer(path), !!watcher], refusalOf(path), watcher);
  }

  children(path: string, watcher?: Watcher, presumed = false): Promise<string[] | undefined> {
    return this.call(['children', this.onServer(path), !!watcher, presumed], refusalOf(path), watcher);
  }

  create(path: string, data: string, mode: CreateMode): ReturnType<Session['create']> {
    return this.call(['create', this.onServer(path), data, mode], refusalOf(path, data, mode));
  }

  set(path: string, data: string, version: number): ReturnType<Session['set']> {
    return this.call(['set', this.onServer(path), data, version], refusalOf(path, data));
  }

  remove(path: string, version: number): ReturnType<Session['remove']> {
    return this.call(['remove', this.onServer(path), version], refusalOf(path));
  }

  hasLease(): boolean {
    return this.lease?.isValid() ?? false;
  }

  serverTime(): number {
    return Math.floor(systemClock.monotonic() + this.clockOffset);
  }

  guardProcessGroup(processGroupId: number): () => void {
    // To kill(2), group 0 is the caller's own and group 1 is every process.
    if (!Number.isInteger(processGroupId) || processGroupId <= 1) {
      throw new ElasticJobError('INVALID_ARGUMENT', `${processGroupId} is not the id of a child's process group`);
    }
    this.processGroups.add(processGroupId);
    this.keeper.outbox.send(['guard', processGroupId]);
    return () => {
      if (this.processGroups.delete(processGroupId)) this.keeper.outbox.send(['unguard', processGroupId]);
    };
  }

  /** Calls already made are still answered, if the keeper can do so promptly. */
  close(): Promise<void> {
    if (this.closing) return this.closing;
    this.lease?.stop();
    this.cancelRestart?.();
    this.keeper.outbox.send(['close']);
    const cancelKill = systemClock.after(KEEPER_EXIT_MILLISECONDS, () => this.keeper.kill());
    this.closing = this.keeper.exited.then(() => {
      cancelKill();
      this.pending.rejectAll(sessionEnded());
    });
    return this.closing;
  }

  private onServer(path: string): string {
    return below(this.#settings.root, path);
  }

  private call<Result>(call: Call, refusal: Error | undefined, watcher?: Watcher): Promise<Result> {
    return new Promise<unknown>((resolve, reject) => {
      const failure = this.closing ? sessionEnded() : refusal;
      this.pending.add({ call, watcher, resolve, reject, failure });
      if (this.attached && !failure) this.keeper.outbox.add(call);
    }) as Promise<Result>;
  }

  private startKeeper(): void {
    this.keeper = new KeeperProcess((messages) => {
      this.lease?.heardKeeper();
      for (const message of messages) this.receive(message);
    });
    const handover = { ...this.#handover, membership: [...this.membership], processGroups: [...this.processGroups] };
    this.keeper.outbox.send(['start', this.#settings, handover]);
    void this.keeper.exited.then((how) => {
      if (this.closing) return;
      this.noteTrouble(`the keeper process ended: ${how}`);
      this.cancelRestart = systemClock.after(this.attached ? 0 : KEEPER_RETRY_MILLISECONDS, () => this.restartKeeper());
      this.detach();
    });
  }

  private restartKeeper(): void {
    try {
      this.startKeeper();
    } catch (error) {
      // Out of memory, say, or a deploy has removed the package's files.
      this.noteTrouble(`no keeper process could be started: ${describeError(error).message}`);
      this.cancelRestart = systemClock.after(KEEPER_RETRY_MILLISECONDS, () => this.restartKeeper());
    }
  }

  private receive(message: FromKeeper): void {
    if (message[0] === 'value' || message[0] === 'error') {
      return this.pending.settleNext((pending) => this.settle(pending, message));
    }
    if (this.closing) return;
    switch (message[0]) {
      case 'change':
        return this.watches.take(message[1], message[2]).forEach((watcher) => this.notify(watcher));
      case 'attached':
        this.#handover = { ...this.#handover, credentials: message[2], lastServer: message[4] };
        this.timeoutMilliseconds = message[3];
        return this.attach(message[1]);
      case 'detached':
        return this.detach();
      case 'lease':
        this.#handover = { ...this.#handover, highWater: message[2] };
        return this.renewLease(message[1]);
      case 'clock':
        this.clockOffset = message[1];
        return;
      case 'pong':
        return this.lease?.heardAllUntil(message[1]);
      case 'withdrawn':
        return this.emit('withdrawn');
      case 'trouble':
        return this.noteTrouble(message[1]);
      case 'ended':
        return this.end(message[1], message[2]);
    }
  }

  private settle({ call, watcher, resolve, reject }: PendingCall, answer: Answer): void {
    trackMembership(this.membership, call, answer);
    if (answer[0] === 'error') {
      return reject(
        new ElasticJobError(answer[1], `ZooKeeper at ${this.address} refused ${call[0]} ${call[1]}: ${answer[2]}`),
      );
    }
    // Only now: a change reported before this answer is one that the answer already reflects.
    this.watches.add(call[0] === 'children' ? 'children' : 'data', call[1], watcher);
    const value = answer[1];
    const created = call[0] === 'create' && typeof value === 'object' && (value as { path: string }).path;
    resolve(created ? { path: created.slice(this.#settings.root.length) || '/' } : (value ?? undefined));
  }

  private attach(attachment: number): void {
    this.attached = true;
    this.lastTrouble = undefined;
    this.keeper.outbox.add(['resume', attachment]);
    for (const call of this.pending.unanswered()) this.keeper.outbox.add(call);
    for (const watcher of this.watches.takeAll()) this.notify(watcher);
    this.emit('reconnected');
  }

  private detach(): void {
    if (!this.attached) return;
    this.attached = false;
    const unanswered = this.pending.unanswered();
    this.pending.loseWrites();
    for (const call of unanswered) {
      trackMembership(this.membership, call);
      // With a digest, a create may have stopped halfway. Reading the node clears that up, before a listing can show it.
      if (call[0] === 'create' && this.#settings.digest && call[3] !== 'ephemeral-sequential') {
        this.call(['exists', call[1], false], undefined).catch(() => undefined);
      }
    }
    this.emit('disconnected');
  }

  private renewLease(until: number): void {
    this.lease ??= new Lease(systemClock, this.timeoutMilliseconds, {
      ping: () => this.keeper.outbox.send(['ping']),
      emit: (event) => this.emit(event),
      keeperIsStuck: () => this.keeper.kill(),
    });
    this.lease.renew(until);
    if (!this.opening || !this.hasLease()) return;
    this.opening.resolve();
    this.opening = undefined;
  }

  private end(code: ElasticJobErrorCode, reason: string): void {
    const { opening } = this;
    if (opening) {
      const error = new ElasticJobError(code, `Cannot use ZooKeeper at ${this.address}: ${reason}`);
      return void this.close().then(() => opening.reject(error));
    }
    this.noteTrouble(reason);
    this.lease?.lose();
    if (this.closing) return;
    void this.close();
    this.pending.rejectAll(sessionEnded());
    this.guarded(() => this.onEvent('expired'));
  }

  private noteTrouble(reason: string): void {
    if (!this.opening && reason !== this.lastTrouble) this.logger.warn(`ZooKeeper at ${this.address}: ${reason}`);
    this.lastTrouble = reason;
  }

  private emit(event: SessionEvent): void {
    if (!this.opening) this.notify(() => this.onEvent(event));
  }

  private notify(listener: () => void): void {
    if (!this.closing) this.guarded(listener);
  }

  /** A listener that throws must not cost the rest of the batch, or every later answer would go to the wrong call. */
  private guarded(listener: () => void): void {
    try {
      listener();
    } catch (error) {
      const { message, stack } = describeError(error);
      this.logger.error(`A registry listener failed: ${message}`, stack);
    }
  }
}

function sessionEnded(): SessionEndedError {
  return new SessionEndedError('The ZooKeeper session has ended');
}
