import { hash, randomUUID } from 'node:crypto';
import type { RunInfo, ShardOutcome } from '../../shard/outcome.js';
import { isOutcome } from '../run-recorder.js';
import { text } from './column-values.js';

export interface ExecutionRow {
  id: string;
  job_name: string;
  task_id: string;
  hostname: string;
  ip: string;
  sharding_item: number;
  execution_source: string;
  failure_cause: string | null;
  is_success: boolean;
  start_time: Date;
  complete_time: Date | null;
}

export interface TraceRow {
  id: string;
  job_name: string;
  original_task_id: string;
  task_id: string;
  slave_id: string;
  execution_type: string;
  sharding_item: string | number;
  state: string;
  message: string;
  creation_time: Date;
}

const TEXT_LENGTH = 4_000;

export function executionRow(run: RunInfo | ShardOutcome, namespace: string, host: string | undefined): ExecutionRow {
  const outcome = isOutcome(run) ? run : undefined;
  const ip = text(run.instanceId.split('@-@')[0]!, 50);
  const failure = outcome?.status === 'succeeded' ? undefined : outcome;
  const cause = failure?.error?.stack ?? failure?.error?.message;
  return {
    id: hash('sha256', `${namespace}/${run.id}`).slice(0, 40),
    job_name: text(run.jobName, 100),
    task_id: text(`${run.jobName}@-@${run.shardingItem}@-@READY@-@${run.instanceId}`, 255),
    hostname: text(host ?? ip, 255),
    ip,
    sharding_item: run.shardingItem,
    // Java's console fails on any other word.
    execution_source: run.source === 'MISFIRE' || run.source === 'FAILOVER' ? run.source : 'NORMAL_TRIGGER',
    failure_cause: failure
      ? text(cause ?? [failure.status, failure.reason].filter(Boolean).join(': '), TEXT_LENGTH)
      : null,
    is_success: outcome?.status === 'succeeded',
    start_time: new Date(run.startedAt),
    complete_time: outcome ? new Date(outcome.finishedAt) : null,
  };
}

/** The states that a run has passed since it was last traced. */
export function traceRows(run: RunInfo, execution: ExecutionRow, startIsTraced: boolean): TraceRow[] {
  const row = (state: string, message: string, time: Date): TraceRow => ({
    id: randomUUID(),
    job_name: execution.job_name,
    original_task_id: '',
    task_id: execution.task_id,
    slave_id: execution.ip,
    execution_type: run.source === 'FAILOVER' ? 'FAILOVER' : 'READY',
    sharding_item: `[${run.shardingItem}]`,
    state,
    message: text(message, TEXT_LENGTH),
    creation_time: time,
  });
  const { start_time: start, complete_time: end, failure_cause: cause } = execution;
  const rows = startIsTraced
    ? []
    : [row('TASK_STAGING', `Starting "${run.jobName}"`, start), row('TASK_RUNNING', '', start)];
  if (end)
    rows.push(
      cause === null ? row('TASK_FINISHED', '', end) : row('TASK_ERROR', `{${run.shardingItem}=${cause}}`, end),
    );
  return rows;
}
