import type { Cancel, Clock } from '../../support/clock.js';
import { PINGS_PER_TIMEOUT } from './protocol.js';

/** Starting a process can take this long on a busy host. */
const LEAST_SILENCE_TO_REPLACE_KEEPER = 3_000;

export interface LeaseHooks {
  ping(): void;
  emit(event: 'lease-lost' | 'lease-regained'): void;
  keeperIsStuck(): void;
}

/**
 * The application's view of the lease. After a blocked event loop, the deadline known here has passed while newer
 * reports wait in the pipe. So a passed deadline alone is not a loss. The lease is lost when the keeper, at a time past
 * the deadline, has reported nothing newer, or when the deadline has passed and the keeper does not answer.
 */
export class Lease {
  private until: number = -Infinity;
  private held: boolean = true;
  private denied: boolean = false;
  private unansweredSince: number | undefined;
  private stopped: boolean = false;
  private cancelTimer: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMilliseconds: number,
    private readonly hooks: LeaseHooks,
  ) {
    this.tick(clock.monotonic());
  }

  isValid(): boolean {
    const valid = this.held && this.clock.monotonic() < this.until;
    this.denied ||= !valid;
    return valid;
  }

  renew(until: number): void {
    this.until = until;
    if ((this.held && !this.denied) || this.clock.monotonic() >= until) return;
    // Whoever was told that there is no lease hears that there is one again, even if it was never lost.
    this.held = true;
    this.denied = false;
    this.hooks.emit('lease-regained');
  }

  /** Any message shows that the keeper runs. */
  heardKeeper(): void {
    this.unansweredSince = undefined;
  }

  /** Every report up to that time has been taken in. */
  heardAllUntil(time: number): void {
    if (time >= this.until) this.lose();
  }

  lose(): void {
    if (!this.held) return;
    this.held = false;
    this.hooks.emit('lease-lost');
  }

  stop(): void {
    this.stopped = true;
    this.held = false;
    this.cancelTimer?.();
  }

  private tick(wokeAt: number): void {
    const interval = this.timeoutMilliseconds / PINGS_PER_TIMEOUT;
    const silence = wokeAt - (this.unansweredSince ?? wokeAt);
    if (silence >= interval * 0.9) this.heardAllUntil(wokeAt);
    if (this.stopped) return;
    if (silence >= Math.max(this.timeoutMilliseconds / 3, LEAST_SILENCE_TO_REPLACE_KEEPER)) {
      this.heardKeeper();
      this.hooks.keeperIsStuck();
    }
    this.hooks.ping();
    const now = this.clock.monotonic();
    this.unansweredSince ??= now;
    this.cancelTimer = this.clock.after(this.until > now ? Math.min(interval, this.until - now + 1) : interval, () => {
      const time = this.clock.monotonic();
      // Node reads the pipe between timers and immediates.
      setImmediate(() => this.tick(time));
    });
  }
}
