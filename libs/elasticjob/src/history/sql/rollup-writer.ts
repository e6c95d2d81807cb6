import type { ShardOutcome } from '../../shard/outcome.js';
import type { Cancel, Clock } from '../../support/clock.js';
import type { BufferObserver } from '../write-buffer.js';
import { addRollups, Tally } from './rollups.js';
import type { RollupsTable } from './schema.js';
import type { Store } from './store.js';

/** The more rows a round writes, the longer the rest after it, so that rollups stay cheap beside thousands of jobs. */
const REST_MILLISECONDS_PER_ROW = 5;
const LONGEST_REST_MILLISECONDS = 60_000;
const RETRY_MILLISECONDS = 5_000;

/** Adds newly stored outcomes to the rollups that statistics read. */
export class RollupWriter {
  private tally?: Tally;
  private unwritten: RollupsTable[] = [];
  private rounds: Promise<void> = Promise.resolve();
  private resting?: Cancel;
  private lastRoundRows = 0;
  private closed = false;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly observer: BufferObserver,
  ) {}

  add(outcomes: readonly ShardOutcome[]): void {
    for (const outcome of outcomes) (this.tally ??= new Tally()).add(outcome);
    if (!this.resting) void this.write();
  }

  /** Writes now, if that is little work. */
  catchUp(): Promise<void> {
    return this.lastRoundRows < 1_000 ? this.write() : this.rounds;
  }

  close(): Promise<void> {
    this.closed = true;
    this.resting?.();
    return this.write();
  }

  private write(): Promise<void> {
    return (this.rounds = this.rounds.then(() => this.round()));
  }

  private async round(): Promise<void> {
    if (!this.tally && this.unwritten.length === 0) return;
    this.rest(LONGEST_REST_MILLISECONDS);
    try {
      await addRollups(this.store, this.unwritten);
      this.unwritten = this.tally?.rows(this.store, this.clock.now()) ?? [];
      this.tally = undefined;
      this.lastRoundRows = this.unwritten.length;
      await addRollups(this.store, this.unwritten);
      this.observer.wrote();
      this.rest(Math.min(1_000 + this.lastRoundRows * REST_MILLISECONDS_PER_ROW, LONGEST_REST_MILLISECONDS));
    } catch (error) {
      this.observer.failed(error);
      this.rest(RETRY_MILLISECONDS);
    }
  }

  private rest(milliseconds: number): void {
    this.resting?.();
    if (this.closed) return;
    this.resting = this.clock.after(milliseconds, () => {
      this.resting = undefined;
      void this.write();
    });
  }
}
