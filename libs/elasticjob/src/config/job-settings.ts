import type { PausePeriod } from '../schedule/schedule.js';

/** Where a job's shards may run. */
export interface Placement {
  /** Only instances that carry all these labels. */
  labels?: Record<string, string>;
  /** The first of these zones that has an instance; any zone when none has. */
  preferredZones?: string[];
}

export interface RetrySettings {
  /** Counts the first try. */
  attempts: number;
  /** The wait before the second try. It doubles with each further one. */
  backoffMilliseconds: number;
  maxBackoffMilliseconds: number;
  /** Each wait is shortened by a random share of up to this much, from 0 to 1. */
  jitter: number;
}

/**
 * A job's validated options, with defaults applied, as the cluster stores and edits them.
 * Plain JSON: never a class, a command, a target or a credential.
 */
export interface JobSettings {
  /** At most one of these three. With none, the job runs only when triggered. */
  cron?: string;
  fixedRateMilliseconds?: number;
  fixedDelayMilliseconds?: number;
  /** Unset: the zone of the instance that first led the job. */
  timeZone?: string;
  /** Delays every firing by the same share of this, which follows from the job's name. */
  jitterMilliseconds: number;
  pausePeriods: PausePeriod[];
  disabled: boolean;

  shardingTotalCount: number;
  /** By item number. */
  shardingItemParameters: Record<string, string>;
  jobParameter: string;
  description: string;
  /** Without the keys that hold a command, a target or a credential. */
  props: Record<string, string>;

  /** A built-in name in upper case, or the class name of a provider. Unset: the default strategy. */
  strategy?: string;
  placement: Placement;
  /** Placement of chosen shards, such as a canary's. With no matching instance they go where the others do. */
  shardPlacements: (Placement & { items: number[] })[];
  broadcast: boolean;
  /** The weight of one shard, for the balanced strategy. */
  load: number;
  /** Higher starts first when an instance is at capacity. */
  priority: number;

  failover: boolean;
  resumable: boolean;
  misfire: boolean | 'all' | 'replace';
  misfireWindowMilliseconds?: number;
  timeoutMilliseconds?: number;
  /** Unset: five periods of the schedule, and at least a minute. */
  warnAfterMilliseconds?: number;
  retry: RetrySettings;
  dependsOn: string[];
  /** How long a change of layout may hold up the job while it waits for runs under the old one. */
  layoutChangeTimeoutMilliseconds: number;

  monitorExecution: boolean;
  reconcileIntervalMinutes: number;
  /** Negative: only the cluster-wide limit applies. */
  maxTimeDiffSeconds: number;
}
