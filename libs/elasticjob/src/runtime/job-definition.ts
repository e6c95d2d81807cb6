import type { JobShardingStrategy } from '../cluster/strategies/job-sharding-strategy.js';
import type { JobSettings } from '../config/job-settings.js';
import type { RunHandler } from '../execution/job-handler.js';
import type { AbstractDistributeOnceElasticJobListener, ElasticJobListener } from '../listener/job-listener.js';

/** The code behind a job. None of it is ever stored or taken from the registry. */
export interface JobCode {
  readonly run: RunHandler;
  /** For display: a class name, or a type such as `SCRIPT`. */
  readonly typeName: string;
  /** Props that hold a command, a target or a credential. They win over stored props. */
  readonly localProps?: Readonly<Record<string, string>>;
  readonly listeners?: readonly ElasticJobListener[];
  readonly onceListeners?: readonly AbstractDistributeOnceElasticJobListener[];
}

/** A job that this application declares. */
export interface JobDefinition extends JobCode {
  readonly name: string;
  readonly settings: JobSettings;
  readonly overwrite?: boolean;
}

/** Code that jobs made at run time can name. */
export interface HandlerDefinition extends JobCode {
  readonly name: string;
  /** The most runs of this handler at a time on one instance. */
  readonly concurrency?: number;
}

export interface InstanceSettings {
  readonly ip: string;
  readonly pid: number;
  readonly host: string;
  /** The application's version, for display. */
  readonly version?: string;
  readonly weight: number;
  readonly zone?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly maxConcurrentShards?: number;
  /** The process's own zone: the default for jobs that it is the first to lead. */
  readonly timeZone: string;
}

/** Everything that a worker runs. */
export interface Workload {
  readonly jobs: readonly JobDefinition[];
  readonly handlers: readonly HandlerDefinition[];
  /** The application's own strategies, by the name that `JobSettings.strategy` uses. */
  readonly strategies: ReadonlyMap<string, JobShardingStrategy>;
}
