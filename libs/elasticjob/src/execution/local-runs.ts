import type { Cancel, Clock } from '../support/clock.js';
import { deferred, type Deferred } from '../support/waiting.js';
import type { AbortKind } from './sharding-context.js';

const SWEEP_INTERVAL = 250;

/** User code in progress: a handler with its listeners, or a hook. */
export interface LocalRun {
  readonly label: string;
  abort?(kind: AbortKind): void;
  /** Called a few times a second, which spares each of many short runs a timer of its own. */
  sweep?(): void;
}

/** All user code that this process is in the middle of. It outlives a session, as a handler may. */
export class LocalRuns {
  private readonly runs = new Set<LocalRun>();
  private emptied?: Deferred;
  private cancelSweep?: Cancel;
  private closed = false;

  constructor(private readonly clock: Clock) {}

  get labels(): string[] {
    return [...this.runs].map(({ label }) => label);
  }

  add(run: LocalRun): void {
    this.runs.add(run);
    if (!this.cancelSweep) this.sweepLater();
  }

  delete(run: LocalRun): void {
    this.runs.delete(run);
    if (this.runs.size > 0) return;
    this.emptied?.resolve();
    this.emptied = undefined;
  }

  abortAll(kind: AbortKind): void {
    for (const run of this.runs) run.abort?.(kind);
  }

  async empty(): Promise<void> {
    if (this.runs.size > 0) await (this.emptied ??= deferred()).promise;
  }

  close(): void {
    this.closed = true;
    this.cancelSweep?.();
  }

  private sweepLater(): void {
    this.cancelSweep = undefined;
    if (this.closed || this.runs.size === 0) return;
    this.cancelSweep = this.clock.after(SWEEP_INTERVAL, () => {
      for (const run of this.runs) run.sweep?.();
      this.sweepLater();
    });
  }
}
