import type { Registry, SessionEvent } from '../../libs/elasticjob/src/registry/registry.js';
import type { Clock } from '../../libs/elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../libs/elasticjob/src/support/errors.js';
import type { Ensemble } from './ensemble.js';
import type { Dice } from './random.js';
import { type Sabotage, SESSION_TIMEOUT, SimulatedSession } from './session.js';

/** One process's view of time and of the network, and all that can go wrong with them. */
export class Machine implements Clock, Registry {
  readonly address = 'the simulated ensemble';
  /** The longest one-way delay, in milliseconds. */
  latency = 2;
  skew = 0;
  dead = false;
  /** Whether a fault is under way. */
  troubled = false;
  onDeath: () => void = () => undefined;
  private session?: SimulatedSession;
  private offline = false;
  /** What waits while the process stands still. */
  private held?: (() => void)[];
  private tripwire?: { writes: number; readonly within: string; readonly trip: () => void };

  constructor(
    private readonly ensemble: Ensemble,
    private readonly dice: Dice,
    private readonly sabotage?: Sabotage,
  ) {}

  now() {
    return this.ensemble.clock.now() + this.skew;
  }

  monotonic() {
    return this.ensemble.clock.monotonic();
  }

  after(milliseconds: number, callback: () => void) {
    let cancelled = false;
    const early = milliseconds > 1 && this.dice.chance(0.2) ? 1 : 0;
    const cancel = this.ensemble.clock.after(milliseconds - early, () =>
      this.whenRunning(() => cancelled || callback()),
    );
    return () => {
      cancelled = true;
      cancel();
    };
  }

  connect(onEvent: (event: SessionEvent) => void) {
    return new Promise<SimulatedSession>((resolve, reject) => {
      this.after(this.dice.between(1, 20), () => {
        if (this.offline) reject(new ElasticJobError('REGISTRY_UNAVAILABLE', 'The network is down.'));
        else resolve((this.session = new SimulatedSession(this.ensemble, this, this.dice, onEvent, this.sabotage)));
      });
    });
  }

  whenRunning(action: () => void) {
    if (this.held) this.held.push(action);
    else if (!this.dead) action();
  }

  /** Has a fault strike just after one of this process's next writes is committed, before its reply arrives. */
  afterWrites(writes: number, within: string, trip: () => void) {
    this.tripwire = { writes, within, trip };
  }

  disarm() {
    this.tripwire = undefined;
  }

  onStored(path: string) {
    const { tripwire } = this;
    if (!tripwire || !path.includes(tripwire.within) || --tripwire.writes > 0) return;
    this.tripwire = undefined;
    tripwire.trip();
  }

  kill(withHost: boolean) {
    if (this.dead) return;
    this.dead = true;
    this.held = undefined;
    this.onDeath();
    if (withHost) this.session?.cut(true);
    else this.session?.closeForDeadApplication();
  }

  partition(milliseconds: number, silently: boolean) {
    this.during(
      milliseconds,
      () => this.goOffline(silently),
      () => this.goOnline(),
    );
  }

  /** The whole machine stands still, keeper and all. Replies that were under way are there when it wakes. */
  freeze(milliseconds: number) {
    const begin = () => {
      this.held = [];
      this.goOffline(true);
    };
    this.during(milliseconds, begin, () => this.thaw(() => this.goOnline()));
  }

  blockEventLoop(milliseconds: number) {
    const begin = () => {
      this.held = [];
      if (milliseconds > SESSION_TIMEOUT) this.ensemble.clock.after(SESSION_TIMEOUT, () => this.session?.withdraw());
    };
    this.during(milliseconds, begin, () => this.thaw());
  }

  slowDown(milliseconds: number, latency: number) {
    const usual = this.latency;
    this.during(
      milliseconds,
      () => (this.latency = latency),
      () => (this.latency = usual),
    );
  }

  private during(milliseconds: number, begin: () => void, end: () => void) {
    if (this.troubled || this.dead) return;
    this.troubled = true;
    begin();
    this.ensemble.clock.after(milliseconds, () => {
      if (!this.dead) end();
      if (!this.held) this.troubled = false;
    });
  }

  private goOffline(silently: boolean) {
    this.offline = true;
    this.session?.cut(silently);
  }

  private goOnline() {
    this.offline = false;
    this.session?.heal();
  }

  /** One at a time, so that promise chains run in between, as they do between the events of a real loop. */
  private thaw(then?: () => void) {
    const action = this.held?.shift();
    if (action) {
      action();
      this.ensemble.clock.after(0, () => this.thaw(then));
    } else if (!this.dead) {
      this.held = undefined;
      this.troubled = false;
      then?.();
    }
  }
}
