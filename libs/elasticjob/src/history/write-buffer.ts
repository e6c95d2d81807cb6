import type { Cancel, Clock } from '../support/clock.js';
import { settlesWithin } from '../support/waiting.js';

/** Where a buffer's rows go. */
export interface RowSink<Row> {
  /** Stores all the rows or none. Storing a row again must do no harm. */
  write(rows: Row[]): Promise<void>;
  /** Whether the fault lies with some row, so that the same write would fail again. */
  blamesRow(error: unknown): boolean;
  /** The row's characters of free text. */
  sizeOf(row: Row): number;
}

export interface BufferObserver {
  dropped(why: string): void;
  failed(error: unknown): void;
  wrote(): void;
}

const GATHER_MILLISECONDS = 200;
const LONGEST_RETRY_MILLISECONDS = 10_000;
const BATCH_ROWS = 1_000;
/** At four bytes a character, this stays below MySQL's smallest default packet. */
const BATCH_CHARACTERS = 500_000;
const BUFFER_CHARACTERS = 32_000_000;

/** Holds rows until a sink has them: in batches, in order, and through an outage up to a limit. */
export class WriteBuffer<Row> {
  /** Wall time. No row made after it is in the sink. */
  lastWrittenAt = 0;
  private readonly rows = new Map<string, Row>();
  private characters = 0;
  private failures = 0;
  private timer?: Cancel;
  private writing?: Promise<void>;
  private closed = false;

  constructor(
    private readonly sink: RowSink<Row>,
    private readonly capacity: number,
    private readonly clock: Clock,
    private readonly observer: BufferObserver,
  ) {}

  get(id: string): Row | undefined {
    return this.rows.get(id);
  }

  /** Replaces a waiting row of the same id. An `urgent` row may fill the buffer to twice its limits. */
  put(id: string, row: Row, urgent: boolean = false): void {
    const replaced = this.rows.get(id);
    const fill = Math.max(this.rows.size / this.capacity, this.characters / BUFFER_CHARACTERS);
    if (replaced) this.characters -= this.sink.sizeOf(replaced);
    else if (fill >= (urgent ? 2 : 1)) return this.observer.dropped('the buffer was full');
    this.rows.set(id, row);
    this.characters += this.sink.sizeOf(row);
    this.writeLater();
  }

  /** Writes now, unless the sink is failing or far behind. Lets a reader see what has just happened here. */
  async catchUp(): Promise<void> {
    if (this.failures > 0 || this.rows.size > BATCH_ROWS) return;
    await this.writing;
    await this.write();
  }

  /** Resolves to how many rows could not be written in time. */
  async close(milliseconds: number): Promise<number> {
    this.closed = true;
    this.timer?.();
    const drain = async (): Promise<void> => {
      await this.writing;
      // A second try gets past a connection that had gone stale.
      for (let tries = 0; tries < 2 && this.rows.size > 0; tries++) await this.write();
    };
    await settlesWithin(this.clock, milliseconds, drain());
    return this.rows.size;
  }

  private writeLater(): void {
    if (this.timer || this.writing || this.closed || this.rows.size === 0) return;
    const wait = Math.min(GATHER_MILLISECONDS * 2 ** this.failures, LONGEST_RETRY_MILLISECONDS);
    this.timer = this.clock.after(wait, () => void this.write());
  }

  private write(): Promise<void> {
    this.timer?.();
    this.timer = undefined;
    return (this.writing ??= this.writeWaiting().finally(() => {
      this.writing = undefined;
      this.writeLater();
    }));
  }

  /** Rows that arrive meanwhile wait for the next round, which keeps batches large. */
  private async writeWaiting(): Promise<void> {
    try {
      for (let left = this.rows.size; left > 0 && this.rows.size > 0;) {
        const batch = this.nextBatch();
        await this.writeBatch(batch);
        left -= batch.length;
        this.failures = 0;
        this.lastWrittenAt = this.clock.now();
        this.observer.wrote();
        // SQLite answers without leaving the event loop's turn, and a backlog must not hold up a job.
        if (left > 0) await new Promise(setImmediate);
      }
    } catch (error) {
      this.failures++;
      this.observer.failed(error);
    }
  }

  private nextBatch(): [string, Row][] {
    const batch: [string, Row][] = [];
    let characters = 0;
    for (const entry of this.rows) {
      batch.push(entry);
      characters += this.sink.sizeOf(entry[1]);
      if (batch.length === BATCH_ROWS || characters >= BATCH_CHARACTERS) break;
    }
    return batch;
  }

  /** Halves a refused batch until the bad row stands alone. */
  private async writeBatch(batch: [string, Row][]): Promise<void> {
    try {
      await this.sink.write(batch.map(([, row]) => row));
    } catch (error) {
      if (!this.sink.blamesRow(error)) throw error;
      if (batch.length > 1) {
        await this.writeBatch(batch.slice(0, batch.length >> 1));
        return this.writeBatch(batch.slice(batch.length >> 1));
      }
      this.observer.dropped(`the database refused one: ${(error as Error).message}`);
    }
    for (const [id, row] of batch) {
      if (this.rows.get(id) !== row) continue;
      this.rows.delete(id);
      this.characters -= this.sink.sizeOf(row);
    }
  }
}
