import type { OutcomeStatus, RunInfo, ShardOutcome } from '../shard/outcome.js';

/** One attempt. While it runs it has no outcome fields. */
export type HistoryRow = RunInfo &
  Partial<Omit<ShardOutcome, keyof RunInfo | 'status'>> & { readonly status: OutcomeStatus | 'running' };

export interface PageQuery {
  /** Epoch milliseconds: from inclusive, to exclusive. */
  from?: number;
  to?: number;
  /** Default 50, at most 500. */
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string;
}

/** Newest first. */
export interface Page<Row> {
  readonly rows: Row[];
  readonly next?: string;
}

/** Which attempts to list. Every filter that is given must hold. */
export interface HistoryQuery extends PageQuery {
  jobName?: string;
  shardingItem?: number;
  firingId?: string;
  instanceId?: string;
  status?: OutcomeStatus | 'running';
}

/** A cluster event, a problem or an operation. */
export interface EventRow {
  readonly id: string;
  readonly time: number;
  /** The event's `type`. The audit trail is the type `operation`. */
  readonly type: string;
  readonly instanceId: string;
  readonly jobName?: string;
  readonly actor?: string;
  readonly message: string;
}

export interface EventQuery extends PageQuery {
  jobName?: string;
  type?: string;
}

export interface Ranked {
  readonly name: string;
  readonly runs: number;
  readonly failures: number;
  readonly meanDurationMilliseconds: number;
}

export interface Rankings {
  readonly mostFailing: Ranked[];
  readonly slowest: Ranked[];
  readonly busiest: Ranked[];
}

export interface Statistics {
  readonly bucketMilliseconds: number;
  /** Oldest first, empty buckets included. */
  readonly buckets: {
    readonly time: number;
    readonly counts: Partial<Record<OutcomeStatus, number>>;
    readonly meanLagMilliseconds: number;
    readonly maxLagMilliseconds: number;
  }[];
  /** Ten of each. */
  readonly jobs: Rankings;
  readonly instances: Rankings;
}

/** The reading side of history, for one namespace. */
export interface HistoryReader {
  runs(query: HistoryQuery): Promise<Page<HistoryRow>>;
  /** One attempt, with its log. */
  run(id: string): Promise<(HistoryRow & { readonly log?: string }) | undefined>;
  events(query: EventQuery): Promise<Page<EventRow>>;
  statistics(range: { from: number; to: number }): Promise<Statistics>;
}
