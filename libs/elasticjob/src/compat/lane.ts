const WIDTH = 8;
const LONGEST_WAIT = 30_000;

/** Keeps few requests in flight, however many jobs and shards are mirrored, so that a claim never queues behind them. */
export class Lane {
  private readonly tails: Promise<unknown>[];
  private next = 0;

  private lastTurn = -Infinity;

  /** No request starts before `opened`. */
  constructor(opened: Promise<unknown> = Promise.resolve()) {
    this.tails = new Array<Promise<unknown>>(WIDTH).fill(opened);
  }

  /** A millisecond of its own, from this time on. Thousands of jobs that woke together would block the event loop. */
  turnFrom(time: number): number {
    // A turn far ahead was given out before the clock was set back.
    const last = this.lastTurn < time + LONGEST_WAIT ? this.lastTurn : -Infinity;
    return (this.lastTurn = Math.max(time, last + 1));
  }

  run<Result>(request: () => Promise<Result>): Promise<Result> {
    const result = this.tails[this.next]!.then(request);
    this.tails[this.next] = result.catch(() => undefined);
    this.next = (this.next + 1) % WIDTH;
    return result;
  }
}
