import type { OutcomeJournal } from '../shard/outcome.js';
import type { HistoryReader } from './history.js';

/** An instance's history, while it is being written. */
export interface Recording {
  /** Both are present only with a database. */
  readonly reader?: HistoryReader;
  readonly journal?: OutcomeJournal;
  /** How many rows this process has given up on. */
  readonly droppedRows: () => number;
  /** Writes what is buffered, for a few seconds at most. */
  close(): Promise<void>;
}
