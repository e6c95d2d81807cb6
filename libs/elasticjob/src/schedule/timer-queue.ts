import { Heap } from 'heap-js';
import type { Cancel, Clock } from '../support/clock.js';

/** Waking this often notices a clock that was stepped, and keeps far times within what a timeout can hold. */
const LONGEST_SLEEP = 1000;

/** Calls back at wall times, for any number of jobs, with one timeout. Never early: a timeout is only a hint. */
export class TimerQueue {
  private readonly times = new Heap<number>((a, b) => a - b);
  private readonly callbacks = new Map<number, Set<() => void>>();
  private sleep?: { readonly until: number; readonly cancel: Cancel };
  private stopped = false;

  constructor(
    private readonly clock: Clock,
    private readonly now: () => number,
  ) {}

  at(time: number, callback: () => void): Cancel {
    let group = this.callbacks.get(time);
    if (!group) {
      this.callbacks.set(time, (group = new Set()));
      this.times.push(time);
      if (!this.sleep || time < this.sleep.until) this.arm();
    }
    group.add(callback);
    return () => void group.delete(callback);
  }

  stop(): void {
    this.stopped = true;
    this.sleep?.cancel();
  }

  private arm(): void {
    this.sleep?.cancel();
    this.sleep = undefined;
    const until = this.times.peek();
    if (until === undefined || this.stopped) return;
    this.sleep = { until, cancel: this.clock.after(Math.min(until - this.now(), LONGEST_SLEEP), () => this.wake()) };
  }

  private wake(): void {
    const now = this.now();
    const due: Set<() => void>[] = [];
    for (let time = this.times.peek(); time !== undefined; time = this.times.peek()) {
      const group = this.callbacks.get(time)!;
      if (time > now && group.size > 0) break;
      this.times.pop();
      this.callbacks.delete(time);
      due.push(group);
    }
    this.arm();
    for (const group of due) for (const callback of group) callback();
  }
}
