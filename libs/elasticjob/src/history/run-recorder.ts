import type { OutcomeJournal, RunInfo, ShardOutcome } from '../shard/outcome.js';
import type { Cancel, Clock } from '../support/clock.js';
import { settlesWithin } from '../support/waiting.js';
import type { WriteBuffer } from './write-buffer.js';

const FLUSH_MILLISECONDS = 1000;

/** A start or an outcome on its way to a table. */
export interface RunEntry {
  readonly run: RunInfo | ShardOutcome;
  readonly log?: string;
  /** Whether the table is likely to hold a row of this id. Only a hint, which saves a refused insert. */
  readonly known: boolean;
}

export const isOutcome = (run: RunInfo | ShardOutcome): run is ShardOutcome => 'status' in run;

export function sizeOfRun({ run, log }: RunEntry): number {
  const error = isOutcome(run) ? run.error : undefined;
  return (log?.length ?? 0) + (error?.message.length ?? 0) + (error?.stack?.length ?? 0);
}

/** A run that ends sooner is written once, with its outcome. */
const SHORT_RUN_MILLISECONDS = 1_000;

/** Decides which starts and outcomes are written. The first buffer is the one that the journal answers for. */
export class RunRecorder implements OutcomeJournal {
  /** Shared, so that a stuck database costs all shards together one wait. */
  private flushing?: Promise<unknown>;
  private readonly young = new Map<string, { run: RunInfo; since: number }>();
  private timer?: Cancel;

  constructor(
    private readonly buffers: readonly WriteBuffer<RunEntry>[],
    private readonly clock: Clock,
    private readonly coversJob: (jobName: string) => boolean,
  ) {}

  started(run: RunInfo): void {
    this.young.set(run.id, { run, since: this.clock.monotonic() });
    this.timer ??= this.clock.after(SHORT_RUN_MILLISECONDS, () => this.showLongRuns());
  }

  finished(outcome: ShardOutcome, log: string | undefined): void {
    const short = this.young.delete(outcome.id);
    this.putOutcome({ run: outcome, log, known: !short && outcome.attempt > 0 });
  }

  recover(outcomes: readonly ShardOutcome[]): void {
    for (const outcome of outcomes) {
      if (!this.coversJob(outcome.jobName)) continue;
      this.young.delete(outcome.id);
      this.putOutcome({ run: outcome, known: true });
    }
  }

  async flush(): Promise<void> {
    if (!this.flushing) {
      const written = this.buffers[0]!.catchUp().finally(() => (this.flushing = undefined));
      this.flushing = settlesWithin(this.clock, FLUSH_MILLISECONDS, written);
    }
    await this.flushing;
  }

  isPending(outcomeId: string): boolean {
    return this.buffers[0]?.get(outcomeId) !== undefined;
  }

  close(): void {
    this.timer?.();
  }

  private putOutcome(entry: RunEntry): void {
    for (const buffer of this.buffers) {
      const waiting = buffer.get(entry.run.id);
      // To drop the outcome of a row that says "running" would leave it so.
      const urgent = entry.known && entry.run.startedAt <= buffer.lastWrittenAt;
      if (!waiting || !isOutcome(waiting.run)) buffer.put(entry.run.id, entry, urgent);
      else if (entry.log && !waiting.log) buffer.put(entry.run.id, { ...waiting, log: entry.log });
    }
  }

  private showLongRuns(): void {
    this.timer = undefined;
    const now = this.clock.monotonic();
    for (const [id, { run, since }] of this.young) {
      if (now - since < SHORT_RUN_MILLISECONDS) {
        this.timer = this.clock.after(SHORT_RUN_MILLISECONDS / 2, () => this.showLongRuns());
        return;
      }
      this.young.delete(id);
      for (const buffer of this.buffers) if (!buffer.get(id)) buffer.put(id, { run, known: false });
    }
  }
}
