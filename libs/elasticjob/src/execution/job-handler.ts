import type { ShardingContext } from './sharding-context.js';

/** What a job type may ask of the run that it serves. */
export interface RunControl {
  /** True once an endless run should return at its next safe point: on abort, pause, shutdown or reassignment. */
  shouldYield(): boolean;
  /** Has this process group killed if the application dies. Returns the undo. */
  guardProcessGroup(processGroupId: number): () => void;
}

/** Runs one attempt. Every kind of job is reduced to this. */
export type RunHandler = (context: ShardingContext, control: RunControl) => unknown;
