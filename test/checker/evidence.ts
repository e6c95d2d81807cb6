import type { ShardOutcome } from 'nestjs-elasticjob';

/** What a handler wrote about its own run. Times are true times, on one clock for all processes. */
export interface HandlerRun {
  jobName: string;
  /** The same for all shards of a firing: `at-<scheduled time>`, or any name that is unique to one trigger. */
  firing: string;
  item: number;
  total: number;
  /** Names the item parameters that the run saw. */
  layout: string;
  attempt: number;
  token: number;
  instanceId: string;
  startedAt: number;
  /** When `signal` aborted, if it did. */
  abortedAt?: number;
  /** When it returned, or its process was killed. */
  endedAt?: number;
  /** Whether it returned by itself. */
  returned?: boolean;
}

export interface Evidence {
  runs: HandlerRun[];
  /** Every recorded outcome. The same one may come several times. */
  outcomes: ShardOutcome[];
  /** The fire times that each job must account for. */
  fireTimes: Record<string, number[]>;
  /** When a session ended, by instance id. A run may overlap another from then on. */
  sessionEnds: Record<string, number>;
  /** The jobs in which a slot may start again, by `retry`, `failover` or `resumable`. */
  mayRestart: string[];
}

export interface Findings {
  /** Slots with an outcome. */
  slots: number;
  doubled: string[];
  unaccounted: string[];
  overlaps: string[];
  tokensOutOfOrder: string[];
  mixedLayouts: string[];
  /** Outcomes that the handlers' own evidence contradicts. */
  misreported: string[];
  /** For each run that was cut off and started again: the time from its end to that start. */
  recoveries: { from: HandlerRun; milliseconds: number }[];
}
