import type { Database } from './database.js';
import type { FilterKeys } from './filter-keys.js';

/** One namespace's share of a database. */
export interface Store extends Database {
  readonly namespace: string;
  readonly keys: FilterKeys;
}
