import { Fifo } from '../support/fifo.js';

const WIDTH = 16;
const LONGEST_WAIT = 30_000;

/**
 * Keeps few requests in flight, however many jobs and shards are mirrored, so that a claim never queues behind them.
 * Requests start in the order in which they came, so a parent is created before its child.
 */
export class Lane {
  private readonly waiting = new Fifo<() => void>();
  private free = 0;
  private lastTurn = -Infinity;

  /** No request starts before `opened`. */
  constructor(opened: Promise<unknown> = Promise.resolve()) {
    void opened.then(() => this.release(WIDTH));
  }

  /** A millisecond of its own, from this time on. Thousands of jobs that woke together would block the event loop. */
  turnFrom(time: number): number {
    // A turn far ahead was given out before the clock was set back.
    const last = this.lastTurn < time + LONGEST_WAIT ? this.lastTurn : -Infinity;
    return (this.lastTurn = Math.max(time, last + 1));
  }

  async run<Result>(request: () => Promise<Result>): Promise<Result> {
    await new Promise<void>((resolve) => {
      this.waiting.push(resolve);
      this.release(0);
    });
    try {
      return await request();
    } finally {
      this.release(1);
    }
  }

  private release(places: number): void {
    for (this.free += places; this.free > 0 && this.waiting.peek(); this.free--) this.waiting.shift()!();
  }
}
