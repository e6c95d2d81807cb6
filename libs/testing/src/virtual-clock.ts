import { nextTick } from 'node:process';
import { setImmediate } from 'node:timers/promises';
import { Heap } from 'heap-js';
import type { Cancel, Clock } from '../../elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../elasticjob/src/support/errors.js';

interface Timer {
  readonly due: number;
  readonly order: number;
  callback: (() => void) | undefined;
}

/** A clock that moves only when told to. */
export class VirtualClock implements Clock {
  private readonly timers: Heap<Timer> = new Heap<Timer>((a, b) => a.due - b.due || a.order - b.order);
  private elapsed: number = 0;
  private timersMade: number = 0;
  private origin: number;

  constructor(startTime: number | Date = 0) {
    this.origin = Number(startTime);
  }

  /** Timers that have neither fired nor been cancelled. */
  get pendingTimers(): number {
    return this.timers.toArray().filter((timer) => timer.callback).length;
  }

  now(): number {
    return Math.floor(this.origin + this.elapsed);
  }

  monotonic(): number {
    return this.elapsed;
  }

  after(milliseconds: number, callback: () => void): Cancel {
    const timer: Timer = {
      due: this.elapsed + (milliseconds > 0 ? milliseconds : 0),
      order: this.timersMade++,
      callback,
    };
    this.timers.push(timer);
    return () => (timer.callback = undefined);
  }

  /** Steps the wall time either way, as a correction of the system clock does. Timers are not affected. */
  stepWallTime(milliseconds: number): void {
    this.origin += milliseconds;
  }

  /** Fires the timers that fall due, in order and each at its own time. Promise chains settle after each one. */
  async advance(milliseconds: number): Promise<void> {
    if (!Number.isFinite(milliseconds) || milliseconds < 0) {
      throw new ElasticJobError('INVALID_ARGUMENT', `A clock advances by 0 milliseconds or more, not ${milliseconds}`);
    }
    const end = this.elapsed + milliseconds;
    await setImmediate();
    for (let timer = this.timers.peek(); timer && timer.due <= end; timer = this.timers.peek()) {
      this.timers.pop();
      if (!timer.callback) continue;
      this.elapsed = Math.max(this.elapsed, timer.due);
      timer.callback();
      await this.settle();
    }
    this.elapsed = Math.max(this.elapsed, end);
  }

  protected settle(): Promise<unknown> {
    // A tick asked for from a microtask runs once no microtask is left, and costs less than a turn of the event loop.
    return new Promise((resolve) => nextTick(resolve));
  }
}
