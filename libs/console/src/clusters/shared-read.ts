import type { Clock } from '../../../elasticjob/src/support/clock.js';

export interface Reading<Value> {
  readonly value: Value;
  /** When the read began, in epoch milliseconds. */
  readonly asOf: number;
}

const FRESH_MILLISECONDS = 1000;
/** A read that takes longer is renewed behind the viewers' backs, so that search and paging never wait for it. */
const SLOW_MILLISECONDS = 200;
const SLOW_GRACE_MILLISECONDS = 10_000;

/** One costly read, shared by all who ask at about the same time. */
export class SharedRead<Value> {
  private last?: { reading: Reading<Value>; freshUntil: number; usableUntil: number };
  private pending?: Promise<Reading<Value>>;

  constructor(
    private readonly read: () => Promise<Value>,
    private readonly clock: Clock,
  ) {}

  async get(): Promise<Reading<Value>> {
    const now = this.clock.monotonic();
    const { last } = this;
    if (last && now < last.freshUntil) return last.reading;
    this.pending ??= this.renew();
    return last && now < last.usableUntil ? last.reading : this.pending;
  }

  /** Also disowns a read under way, which may predate a change. */
  forget(): void {
    this.last = this.pending = undefined;
  }

  private renew(): Promise<Reading<Value>> {
    const [asOf, began] = [this.clock.now(), this.clock.monotonic()];
    const pending = this.read().then((value) => ({ value, asOf }));
    pending.then(
      (reading) => {
        if (this.pending !== pending) return;
        const ended = this.clock.monotonic();
        const took = ended - began;
        // However many look, reading takes at most a quarter of the time.
        const freshUntil = ended + Math.max(FRESH_MILLISECONDS, 3 * took);
        const usableUntil = freshUntil + (took > SLOW_MILLISECONDS ? SLOW_GRACE_MILLISECONDS : 0);
        this.last = { reading, freshUntil, usableUntil };
        this.pending = undefined;
      },
      () => this.pending === pending && this.forget(),
    );
    return pending;
  }
}
