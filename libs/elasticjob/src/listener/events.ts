import type { SessionEvent } from '../registry/registry.js';
import type { RunInfo, ShardOutcome } from '../shard/outcome.js';

export type ProblemKind =
  /** A run passed its warning threshold, or goes on after it was aborted. */
  | 'overdue'
  | 'clock-skew'
  | 'strategy-failed'
  /** No live instance satisfies the job's placement. */
  | 'unplaceable'
  | 'listener-failed'
  | 'layout-postponed'
  /** A dependent job was not started: it closes a cycle, or its queue is full. */
  | 'dependency-refused'
  /** A node was deleted, garbled or rolled back, and has been rebuilt. */
  | 'repaired'
  | 'newer-format'
  | 'coordination-failed'
  | 'history-dropped';

export type EventBody =
  | { readonly type: 'run-started'; readonly run: RunInfo }
  /** An outcome was recorded. `log` is present when the run was here and wrote one. */
  | { readonly type: 'run-finished'; readonly outcome: ShardOutcome; readonly log?: string }
  /** This instance is starting again a slot whose run on `from` was interrupted. */
  | { readonly type: 'failed-over'; readonly jobName: string; readonly shardingItem: number; readonly from: string }
  /** Reported by the instance itself, or by the oldest instance for one that died. */
  | { readonly type: 'joined' | 'left'; readonly member: string }
  /** This instance now leads the job. */
  | { readonly type: 'elected'; readonly jobName: string }
  /** Reported by the leader. Maps instance id to items. */
  | { readonly type: 'resharded'; readonly jobName: string; readonly assignment: Readonly<Record<string, number[]>> }
  /** The items that this instance should run have changed. */
  | { readonly type: 'assigned'; readonly jobName: string; readonly items: readonly number[] }
  /** Reported by the leader when the number of the job's instances changes. */
  | { readonly type: 'members-changed'; readonly jobName: string; readonly count: number; readonly previous: number }
  | { readonly type: 'registry'; readonly state: 'connected' | SessionEvent }
  /** An operation made through this instance. */
  | {
      readonly type: 'operation';
      readonly operation: string;
      readonly actor: string;
      readonly jobName?: string;
      readonly detail?: string;
    }
  | {
      readonly type: 'problem';
      readonly kind: ProblemKind;
      readonly message: string;
      readonly jobName?: string;
      readonly shardingItem?: number;
    };

/** Something that happened on this instance. `time` is in epoch milliseconds. */
export type ElasticJobEvent = EventBody & { readonly time: number; readonly instanceId: string };
