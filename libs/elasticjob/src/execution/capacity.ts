import { Heap } from 'heap-js';
import type { Clock } from '../support/clock.js';

/** Runs that share a limit of their own, such as those of one handler. */
export interface Pool {
  readonly name: string;
  readonly limit: number;
}

/** A place in the line, and then the right to run. */
export interface Ticket {
  readonly granted: boolean;
  /** Gives up the place or the right. */
  release(): void;
}

interface Waiter {
  readonly priority: number;
  readonly dueAt: number;
  readonly arrival: number;
  readonly line: Line;
  readonly onGranted: () => void;
  granted: boolean;
  released: boolean;
}

interface Line {
  readonly waiters: Heap<Waiter>;
  free: number;
}

const UNLIMITED: Ticket = { granted: true, release: () => undefined };

const byTurn = (a: Waiter, b: Waiter): number => b.priority - a.priority || a.dueAt - b.dueAt || a.arrival - b.arrival;

/** Limits how many shards run at once on this instance. A shard waits here before it claims, so it can still move. */
export class Capacity {
  private readonly lines = new Map<string | undefined, Line>();
  private arrivals = 0;
  private dispatching = false;

  constructor(
    private readonly clock: Clock,
    private free: number = Infinity,
  ) {}

  request(pool: Pool | undefined, priority: number, dueAt: number, onGranted: () => void): Ticket {
    if (!pool && this.free === Infinity) return UNLIMITED;
    let line = this.lines.get(pool?.name);
    if (!line) this.lines.set(pool?.name, (line = { waiters: new Heap(byTurn), free: pool?.limit ?? Infinity }));
    const waiter: Waiter & Ticket = {
      priority,
      dueAt,
      arrival: this.arrivals++,
      line,
      onGranted,
      granted: false,
      released: false,
      release: () => this.release(waiter),
    };
    line.waiters.push(waiter);
    this.dispatchSoon();
    return waiter;
  }

  private release(waiter: Waiter): void {
    if (waiter.granted && !waiter.released) {
      this.free++;
      waiter.line.free++;
      this.dispatchSoon();
    }
    waiter.released = true;
  }

  /** Not at once: every shard that is due at the same moment must be in line before priority picks among them. */
  private dispatchSoon(): void {
    if (this.dispatching) return;
    this.dispatching = true;
    this.clock.after(0, () => {
      this.dispatching = false;
      for (let waiter = this.nextInTurn(); waiter; waiter = this.nextInTurn()) {
        waiter.line.waiters.pop();
        waiter.line.free--;
        this.free--;
        waiter.granted = true;
        waiter.onGranted();
      }
    });
  }

  private nextInTurn(): Waiter | undefined {
    let best: Waiter | undefined;
    for (const { waiters, free } of this.lines.values()) {
      while (waiters.peek()?.released) waiters.pop();
      const first = waiters.peek();
      if (first && free > 0 && this.free > 0 && (!best || byTurn(first, best) < 0)) best = first;
    }
    return best;
  }
}
