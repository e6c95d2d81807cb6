import type { Cancel } from '../support/clock.js';
import { describeError } from '../support/describe-error.js';
import type { ObservedInstance } from './observed-instance.js';
import type { BufferObserver } from './write-buffer.js';

const GATHER_MILLISECONDS = 1_000;
const REST_MILLISECONDS = 60_000;

/** Tells of an outage once, and of dropped rows at most once a minute. */
export class LossReport {
  total = 0;
  private unreported = 0;
  private why = '';
  private quietUntil = -Infinity;
  private timer?: Cancel;
  private closed = false;

  constructor(
    private readonly address: string,
    private readonly instance: ObservedInstance,
  ) {}

  /** For the buffer that holds `what`. */
  observer(what: string): BufferObserver {
    const { logger } = this.instance;
    let failing = false;
    return {
      dropped: (why) => this.count(1, why),
      failed: (error) => {
        // Another process holds SQLite's lock for a moment at a time.
        if (failing || this.closed || (error as { code?: string }).code === 'SQLITE_BUSY') return;
        failing = true;
        logger.warn(`Cannot write ${what} to ${this.address}; they wait in memory: ${describeError(error).message}`);
      },
      wrote: () => {
        if (failing) logger.log(`Writing ${what} to ${this.address} again`);
        failing = false;
      },
    };
  }

  close(unwritten: number): void {
    if (unwritten > 0) this.count(unwritten, 'the database did not take them before shutdown');
    this.closed = true;
    this.timer?.();
    if (this.unreported > 0) this.report();
  }

  private count(rows: number, why: string): void {
    if (this.closed) return;
    this.total += rows;
    this.unreported += rows;
    this.why = why;
    const { clock } = this.instance;
    this.timer ??= clock.after(Math.max(GATHER_MILLISECONDS, this.quietUntil - clock.monotonic()), () => this.report());
  }

  private report(): void {
    const { clock, events } = this.instance;
    const message = `${this.unreported} history row(s) for ${this.address} were dropped: ${this.why}`;
    this.timer = undefined;
    this.unreported = 0;
    this.quietUntil = clock.monotonic() + REST_MILLISECONDS;
    events.emit({ type: 'problem', kind: 'history-dropped', message });
  }
}
