import type { JobSettings } from '../config/job-settings.js';
import type { RunInfo, ShardOutcome } from '../shard/outcome.js';

// Everything here is plain JSON. Times are epoch milliseconds.

/** The first that applies, most urgent first. */
export type JobStatus = 'unreadable' | 'overdue' | 'no-instances' | 'failing' | 'paused' | 'running' | 'ok';

/** A job at a glance. */
export interface JobSummary {
  readonly name: string;
  /** `java` while Java ElasticJob runs it, or when only Java ever has. */
  readonly runtime: 'node' | 'java';
  readonly typeName: string;
  /** Set for a job made at run time. */
  readonly handler?: string;
  readonly description: string;
  readonly status: JobStatus;
  readonly paused: boolean;
  readonly cron?: string;
  readonly fixedRateMilliseconds?: number;
  readonly fixedDelayMilliseconds?: number;
  readonly timeZone: string;
  readonly shardingTotalCount: number;
  readonly dependsOn: string[];
  readonly instanceCount: number;
  readonly runningShards: number;
  /** Shards whose last outcome is failed, timed out or lost. */
  readonly failingShards: number;
  readonly nextFireTime?: number;
  /** The oldest fire time that is well past and that no instance has taken up. */
  readonly overdueSince?: number;
  readonly lastFinishedAt?: number;
  /** Why the status is `unreadable`. */
  readonly problem?: string;
}

export interface RunProgress {
  readonly done: number;
  readonly total: number;
  readonly message?: string;
}

/** One shard, now. */
export interface ShardView {
  readonly item: number;
  readonly parameter: string;
  /** The instance that should run it. */
  readonly instanceId?: string;
  readonly paused: boolean;
  /** `waiting`: between two attempts, or interrupted and not yet taken over. */
  readonly state: 'idle' | 'running' | 'waiting';
  readonly run?: RunInfo & { readonly overdue: boolean; readonly progress?: RunProgress; readonly log?: string };
  readonly lastOutcome?: ShardOutcome;
}

/** A job in full. */
export interface JobDetail extends JobSummary {
  readonly settings: JobSettings;
  /** Rises with each change of `settings`. Pass it to `update` to refuse an edit made on an older view. */
  readonly revision: number;
  /** What the code declares. Absent for Java's jobs and those made at run time. */
  readonly declared?: JobSettings;
  /** The settings that differ from `declared`. */
  readonly edited: (keyof JobSettings)[];
  /** A different declaration, which applies once the older instances have left. */
  readonly waitingDeclaration?: { readonly settings: JobSettings; readonly instanceIds: string[] };
  /** Whether a new shard count or new item parameters still wait for runs under the old ones. */
  readonly layoutChanging: boolean;
  readonly leader?: string;
  readonly instanceIds: string[];
  readonly dependents: string[];
  readonly shards: ShardView[];
  /** Operations that this job cannot take, each with the reason. */
  readonly unsupported: Readonly<Record<string, string>>;
}

/** One process of the cluster. */
export interface InstanceView {
  readonly id: string;
  readonly host: string;
  readonly ip: string;
  readonly pid: number;
  readonly version?: string;
  readonly weight: number;
  readonly zone?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly startedAt: number;
  readonly paused: boolean;
  readonly skewed: boolean;
  /** Jobs that were shut down on this instance. */
  readonly stoppedJobs: string[];
  /** The `@JobHandler` names that it offers. */
  readonly handlers: string[];
  /** Items by job name. */
  readonly shards: Readonly<Record<string, number[]>>;
  readonly usage?: {
    readonly cpuPercent: number;
    readonly memoryBytes: number;
    readonly eventLoopDelayMilliseconds: number;
  };
}

/** A trigger that some shard has yet to finish. */
export interface QueuedRequest {
  readonly id: string;
  readonly source: 'MANUAL' | 'DEPENDENCY';
  readonly requestedAt: number;
  readonly scheduledTime: number;
  readonly parameter?: string;
  readonly items?: number[];
  readonly actor?: string;
}
