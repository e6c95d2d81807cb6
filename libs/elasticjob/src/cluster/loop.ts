import type { Watcher } from '../registry/registry.js';
import type { Cancel } from '../support/clock.js';
import { deferred, type Deferred } from '../support/waiting.js';
import type { Scope } from './scope.js';

const FIRST_RETRY = 200;
const LONGEST_RETRY = 30_000;

/**
 * Runs a step whenever something may have changed, never twice at once. A step looks at the present state rather
 * than at what woke it, so a missed, late or needless wake-up does no harm. A step that throws is tried again.
 */
export class Loop {
  private running?: Promise<void>;
  private again = false;
  private stopped = false;
  private failures = 0;
  private alarm?: { readonly time: number; readonly cancel: Cancel };

  constructor(
    private readonly scope: Scope,
    private readonly step: () => Promise<void>,
    private readonly jobName?: string,
  ) {}

  readonly wake: Watcher = (): void => {
    if (this.stopped || this.scope.ended) return;
    this.again = true;
    this.running ??= this.run();
  };

  /** Wakes at this time at the latest. Each step starts with no such alarm. */
  wakeBy(time: number = Infinity): void {
    if (this.stopped || time >= (this.alarm?.time ?? Infinity)) return;
    this.clearAlarm();
    this.alarm = { time, cancel: this.scope.timers.at(time, this.wake) };
  }

  async idle(): Promise<void> {
    await this.running;
  }

  stop(): void {
    this.stopped = this.wake.spent = true;
    this.clearAlarm();
  }

  private clearAlarm(): void {
    this.alarm?.cancel();
    this.alarm = undefined;
  }

  private async run(): Promise<void> {
    // Whoever woke this finishes its own change first, and several wake-ups in a row make one step.
    await Promise.resolve();
    while (this.again && !this.stopped && !this.scope.ended) {
      this.again = false;
      this.clearAlarm();
      try {
        await this.step();
        this.failures = 0;
      } catch (error) {
        if (!this.stopped) this.scope.reportFailure(error, this.jobName);
        this.wakeBy(this.scope.now() + Math.min(FIRST_RETRY * 2 ** this.failures++, LONGEST_RETRY));
      }
    }
    this.running = undefined;
  }
}

/** A local copy of something in the registry, read again whenever it changes. */
export class Watched<Value> {
  value?: Value;
  /** False from the moment that a change is announced until it has been read. */
  fresh = false;
  private announcements = 0;
  private stopped = false;
  private readonly loop: Loop;
  private firstTry?: Deferred = deferred();

  constructor(scope: Scope, read: (watcher: Watcher) => Promise<Value>, onChange: () => void, jobName?: string) {
    const step = async (): Promise<void> => {
      const seen = this.announcements;
      try {
        const value = await read(this.refresh);
        if (this.stopped || scope.ended) return;
        this.value = value;
        this.fresh = seen === this.announcements;
        onChange();
      } finally {
        this.endFirstTry();
      }
    };
    this.loop = new Loop(scope, step, jobName);
    this.refresh();
  }

  readonly refresh: Watcher = (): void => {
    this.announcements++;
    this.fresh = false;
    this.loop.wake();
  };

  /** Resolves once the value is fresh, or reading it has failed. */
  idle(): Promise<void> {
    return this.loop.idle();
  }

  /** Resolves once there is a value, fresh or not, or the first read has failed. */
  firstRead(): Promise<void> | undefined {
    return this.firstTry?.promise;
  }

  stop(): void {
    this.stopped = this.refresh.spent = true;
    this.fresh = false;
    this.loop.stop();
    this.endFirstTry();
  }

  private endFirstTry(): void {
    this.firstTry?.resolve();
    this.firstTry = undefined;
  }
}
