import type { Insertable, Selectable } from 'kysely';
import { LIMITS } from '../../support/limits.js';
import type { HistoryRow } from '../history.js';
import { isOutcome, type RunEntry } from '../run-recorder.js';
import { NAME_LENGTH, optionalText, text, whole } from './column-values.js';
import type { FilterKeys } from './filter-keys.js';
import type { RunsTable } from './schema.js';

export function logColumn(log: string | undefined): string | null {
  return log ? text(log.slice(-LIMITS.logCharacters), LIMITS.logCharacters) : null;
}

export function toRunRow({ run, log }: RunEntry, namespace: string, keys: FilterKeys): Insertable<RunsTable> {
  const outcome = isOutcome(run) ? run : undefined;
  const status = outcome?.status ?? 'running';
  return {
    namespace,
    id: run.id,
    job_name: text(run.jobName, NAME_LENGTH),
    firing_id: run.firingId,
    sharding_item: run.shardingItem,
    sharding_total_count: run.shardingTotalCount,
    scheduled_time: whole(run.scheduledTime),
    due_at: whole(run.dueAt),
    source: run.source,
    attempt: run.attempt,
    fencing_token: whole(run.fencingToken),
    instance_id: text(run.instanceId, NAME_LENGTH),
    started_at: whole(run.startedAt),
    status,
    finished_at: outcome ? whole(outcome.finishedAt) : null,
    is_final: outcome ? Number(outcome.final) : null,
    reason: optionalText(outcome?.reason, LIMITS.errorCharacters),
    error_message: optionalText(outcome?.error?.message, LIMITS.errorCharacters),
    error_stack: optionalText(outcome?.error?.stack, LIMITS.errorCharacters),
    through_time: outcome?.through ?? null,
    slot_count: outcome?.count ?? null,
    log: logColumn(log),
    ...keys.ofRun(status, run.jobName, run.shardingItem, run.instanceId),
  };
}

/** What a list shows: all but the log and the keys. */
export const LISTED_COLUMNS = [
  ...(['seq', 'id', 'job_name', 'firing_id', 'sharding_item', 'sharding_total_count', 'scheduled_time'] as const),
  ...(['due_at', 'source', 'attempt', 'fencing_token', 'instance_id', 'started_at', 'status', 'finished_at'] as const),
  ...(['is_final', 'reason', 'error_message', 'error_stack', 'through_time', 'slot_count'] as const),
];

export type ListedRow = Pick<Selectable<RunsTable>, (typeof LISTED_COLUMNS)[number]>;

export function fromRunRow(row: ListedRow): HistoryRow {
  return {
    id: row.id,
    jobName: row.job_name,
    firingId: row.firing_id,
    shardingItem: row.sharding_item,
    shardingTotalCount: row.sharding_total_count,
    scheduledTime: row.scheduled_time,
    dueAt: row.due_at,
    source: row.source,
    attempt: row.attempt,
    fencingToken: row.fencing_token,
    instanceId: row.instance_id,
    startedAt: row.started_at,
    status: row.status,
    ...(row.finished_at !== null && { finishedAt: row.finished_at, final: row.is_final === 1 }),
    ...(row.reason !== null && { reason: row.reason }),
    ...(row.error_message !== null && {
      error: { message: row.error_message, ...(row.error_stack !== null && { stack: row.error_stack }) },
    }),
    ...(row.through_time !== null && { through: row.through_time }),
    ...(row.slot_count !== null && { count: row.slot_count }),
  };
}
