import type { Observable } from 'rxjs';
import type { JobEdit } from '../config/job-options.js';
import type { JobSettings } from '../config/job-settings.js';
import type { HistoryQuery, HistoryReader, HistoryRow, Page } from '../history/history.js';
import type { ElasticJobEvent } from '../listener/events.js';
import type { ShardOutcome } from '../shard/outcome.js';
import type { InstanceView, JobDetail, JobSummary, QueuedRequest } from './views.js';

/** A job's name, or the class that declares it. */
export type JobReference = string | (abstract new (...args: never[]) => unknown);

/** Options of `trigger`. */
export interface TriggerOptions {
  /** Replaces `jobParameter` for this firing. */
  parameter?: string;
  /** Default: every shard that is not paused. */
  items?: number[];
  /** The time that the firing stands for. Default: now. */
  scheduledTime?: Date;
  /** A second trigger with the same key joins the first. */
  idempotencyKey?: string;
}

/** A trigger that is stored. */
export interface TriggerHandle {
  readonly id: string;
  readonly scheduledTime: Date;
  /** Every shard's final outcome, by item. A failed shard does not reject it. */
  result(options?: { signal?: AbortSignal }): Promise<ShardOutcome[]>;
}

/** Options of `backfill`. */
export interface BackfillOptions extends Omit<TriggerOptions, 'scheduledTime'> {
  /** Both ends are included. */
  from: Date;
  to: Date;
  /** Only list the fire times. */
  dryRun?: boolean;
}

/** The fire times that `backfill` found, and their triggers. */
export interface Backfill {
  readonly fireTimes: Date[];
  /** One for each fire time. Empty for a dry run. */
  readonly triggers: TriggerHandle[];
}

/**
 * Operates every job of the namespace, from any instance. A refusal is an `ElasticJobError` and changes nothing.
 * Nest applications inject this as `ElasticJobService`.
 */
export abstract class JobOperations {
  /** What happens on this instance. */
  abstract readonly events$: Observable<ElasticJobEvent>;
  /** Undefined when no history database is configured. */
  abstract readonly historyReader: HistoryReader | undefined;

  /** The same operations, entered in the audit trail under this name. */
  abstract as(actor: string): JobOperations;

  /** Every job, by name. */
  abstract list(): Promise<JobSummary[]>;
  abstract get(job: JobReference): Promise<JobDetail>;
  abstract instances(): Promise<InstanceView[]>;
  /** Attempts, newest first. Without a database: each shard's current run and last outcome. */
  abstract history(job?: JobReference, query?: Omit<HistoryQuery, 'jobName'>): Promise<Page<HistoryRow>>;

  /** Resolves once the request is stored. It runs even while the job is paused. */
  abstract trigger(job: JobReference, options?: TriggerOptions): Promise<TriggerHandle>;
  /** Triggers each fire time in a range, oldest first. */
  abstract backfill(job: JobReference, options: BackfillOptions): Promise<Backfill>;
  /** The triggers that are waiting or running, oldest first. */
  abstract queued(job: JobReference): Promise<QueuedRequest[]>;
  /** The outcomes that a trigger has so far. */
  abstract outcomes(job: JobReference, requestId: string): Promise<{ complete: boolean; outcomes: ShardOutcome[] }>;
  /** Aborts the runs in progress, or those of some shards; or withdraws one trigger. Resolves to how many slots. */
  abstract cancel(job: JobReference, options?: { items?: number[]; requestId?: string }): Promise<number>;

  /** Skips scheduled firings of the job, or of some shards, until `resume`. Runs in progress finish. */
  abstract pause(job: JobReference, options?: { items?: number[] }): Promise<void>;
  abstract resume(job: JobReference, options?: { items?: number[] }): Promise<void>;
  /** Drains an instance: its runs finish and its shards move. With `job`, shuts only that job down there. */
  abstract pauseInstance(instanceId: string, options?: { job?: JobReference }): Promise<void>;
  abstract resumeInstance(instanceId: string, options?: { job?: JobReference }): Promise<void>;

  /** Changes the given settings, and no others. With `revision`, rejects with `CONFLICT` if they changed since. */
  abstract update(
    job: JobReference,
    edit: JobEdit,
    options?: { revision?: number; dryRun?: boolean },
  ): Promise<JobSettings>;
  /** Returns the given settings, or all, to what the code declares. */
  abstract reset(job: JobReference, fields?: (keyof JobSettings)[]): Promise<JobSettings>;
  /** Makes a job that runs a `@JobHandler`, or replaces its settings. */
  abstract upsert(job: { name: string; handler: string } & JobEdit): Promise<void>;
  abstract upsert(name: string, options: { handler: string } & JobEdit): Promise<void>;
  /** Waits for its runs and deletes it. Refused while a live instance declares the job in code. */
  abstract remove(job: JobReference): Promise<void>;

  /** The job's registry nodes by path, with secrets masked. */
  abstract dump(job: JobReference): Promise<Record<string, string>>;
}
