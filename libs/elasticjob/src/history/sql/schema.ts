import type { Generated } from 'kysely';
import type { ExecutionSource } from '../../execution/sharding-context.js';
import type { HistoryRow } from '../history.js';

// Times are epoch milliseconds, so no time zone can shift them. The `by_` columns are explained in filter-keys.ts.

export const RUN_KEYS = [
  'by_status',
  'by_job',
  'by_item',
  'by_job_item',
  'by_instance',
  'by_job_instance',
  'by_item_instance',
  'by_job_item_instance',
] as const;

export const EVENT_KEYS = ['by_namespace', 'by_job', 'by_type', 'by_job_type'] as const;

export interface RunsTable extends Record<(typeof RUN_KEYS)[number], number> {
  /** Orders rows that started in the same millisecond. */
  seq: Generated<number>;
  namespace: string;
  id: string;
  job_name: string;
  firing_id: string;
  sharding_item: number;
  sharding_total_count: number;
  scheduled_time: number;
  due_at: number;
  source: ExecutionSource;
  attempt: number;
  fencing_token: number;
  instance_id: string;
  started_at: number;
  status: HistoryRow['status'];
  finished_at: number | null;
  is_final: number | null;
  reason: string | null;
  error_message: string | null;
  error_stack: string | null;
  through_time: number | null;
  slot_count: number | null;
  log: string | null;
}

export interface EventsTable extends Record<(typeof EVENT_KEYS)[number], number> {
  seq: Generated<number>;
  namespace: string;
  id: string;
  happened_at: number;
  type: string;
  instance_id: string;
  job_name: string | null;
  actor: string | null;
  message: string;
}

/** The sums that a rollup keeps besides the highest lag. `runs` counts attempts that started; the statuses count slots. */
export const SUMS = [
  'runs',
  'duration_sum',
  'lag_sum',
  'succeeded',
  'failed',
  'timed_out',
  'cancelled',
  'skipped',
  'missed',
  'lost',
] as const;

export type Totals = Record<(typeof SUMS)[number] | 'lag_max', number>;

/** What one job, or one instance, did in one span of time. */
export interface RollupsTable extends Totals {
  /** Stands for the namespace, "job" or "instance", and the length of the span. */
  series: number;
  span_start: number;
  /** A hash of the name, which is several times quicker to group by. */
  name_key: number;
  name: string;
}

export interface Tables {
  elasticjob_runs: RunsTable;
  elasticjob_events: EventsTable;
  elasticjob_rollups: RollupsTable;
  elasticjob_migrations: { version: number };
}
