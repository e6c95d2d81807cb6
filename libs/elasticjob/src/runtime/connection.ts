import { checkStamp } from '../cluster/stamp.js';
import { ReplyLostError, type Session, SessionEndedError, type SessionEvent } from '../registry/registry.js';
import type { Cancel } from '../support/clock.js';
import { ElasticJobError } from '../support/errors.js';
import type { EngineOptions } from './engine-options.js';

/** An operation rides out a reconnect or a change of ZooKeeper's leader for this long before it gives up. */
const PATIENCE = 4000;

export type RegistryState = 'idle' | 'connecting' | 'connected' | 'disconnected' | 'stopped';

export interface ConnectionListener {
  onEvent(event: SessionEvent): void;
  /** The session has expired, or was given up. */
  onEnded(): void;
}

/** The process's one session, opened when first needed and again after it ends. */
export class Connection {
  state: RegistryState = 'idle';
  private current?: Session;
  private opening?: Promise<Session>;
  private readonly closing = new Set<Promise<void>>();
  /** Fails the operations in progress. */
  private readonly pending = new Set<(error: Error) => void>();
  private cancelPatience?: Cancel;
  private outOfPatience = false;

  constructor(
    private readonly options: EngineOptions,
    private readonly listener: ConnectionListener,
  ) {}

  async session(): Promise<Session> {
    if (this.state === 'stopped') throw this.unavailable('is closed, since this instance has stopped');
    return this.opening ?? this.current ?? (this.opening = this.open().finally(() => (this.opening = undefined)));
  }

  /** Runs `work`, but rejects instead of waiting while the registry stays out of reach. */
  async use<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    if (this.outOfPatience && (this.current || this.opening)) throw this.unavailable('is down');
    let fail!: (error: Error) => void;
    try {
      return await new Promise<Result>((resolve, reject) => {
        this.pending.add((fail = reject));
        this.session().then(work).then(resolve, reject);
      });
    } catch (error) {
      throw error instanceof SessionEndedError || error instanceof ReplyLostError ? this.interrupted() : error;
    } finally {
      this.pending.delete(fail);
    }
  }

  holds(session: Session): boolean {
    return session === this.current;
  }

  /** Gives up this session, unless that has happened already. */
  abandon(session: Session): void {
    if (session !== this.current) return;
    this.current = undefined;
    if (this.state !== 'stopped') this.lose();
    this.listener.onEnded();
    this.failPending();
    this.closeInBackground(session);
  }

  async close(): Promise<void> {
    this.state = 'stopped';
    this.cancelPatience?.();
    this.failPending();
    if (this.current) this.abandon(this.current);
    await this.opening?.catch(() => undefined);
    await Promise.all(this.closing);
  }

  private async open(): Promise<Session> {
    const { registry, environment, events } = this.options;
    if (this.state === 'idle') this.state = 'connecting';
    let session: Session | undefined;
    try {
      session = await registry.connect((event) => session && this.onEvent(session, event));
      this.current = session;
      if (this.state === 'stopped') throw this.interrupted();
      await checkStamp(session, environment);
    } catch (error) {
      // The operations that wait for this session must hear the cause, not that it was given up.
      for (const fail of this.pending) fail(error instanceof ElasticJobError ? error : this.interrupted());
      if (session) this.abandon(session);
      else if (this.state !== 'stopped') this.state = 'disconnected';
      throw error;
    }
    this.regain();
    events.emit({ type: 'registry', state: 'connected' });
    return session;
  }

  private onEvent(session: Session, event: SessionEvent): void {
    if (session !== this.current) return;
    if (event === 'disconnected' || event === 'lease-lost') this.lose();
    else if (event === 'reconnected' || event === 'lease-regained') this.regain();
    this.listener.onEvent(event);
    this.options.events.emit({ type: 'registry', state: event });
    if (event === 'expired') this.abandon(session);
  }

  private lose(): void {
    if (this.state !== 'connected') return;
    this.state = 'disconnected';
    this.cancelPatience = this.options.clock.after(PATIENCE, () => {
      this.outOfPatience = true;
      this.failPending();
    });
  }

  private regain(): void {
    if (this.state !== 'stopped') this.state = 'connected';
    this.outOfPatience = false;
    this.cancelPatience?.();
  }

  private failPending(): void {
    for (const fail of this.pending) fail(this.interrupted());
  }

  private closeInBackground(session: Session): void {
    const closed = session.close().finally(() => this.closing.delete(closed));
    this.closing.add(closed);
  }

  private interrupted(): ElasticJobError {
    return this.unavailable('was lost during the operation, which may still take effect');
  }

  private unavailable(problem: string): ElasticJobError {
    return new ElasticJobError(
      'REGISTRY_UNAVAILABLE',
      `The connection to ${this.options.registry.address} ${problem}.`,
    );
  }
}
