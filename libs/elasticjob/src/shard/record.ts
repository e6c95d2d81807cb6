import { z } from 'zod';
import type { Layout } from '../cluster/plan.js';
import { trySet } from '../registry/nodes.js';
import type { Session, Watcher } from '../registry/registry.js';
import { decodeIfReadable, FORMAT } from '../registry/stored.js';
import type { RunInfo, ShardOutcome } from './outcome.js';

const sourceSchema = z.enum(['NORMAL_TRIGGER', 'MISFIRE', 'FAILOVER', 'MANUAL', 'DEPENDENCY']);

const slotSchema = z.object({
  firingId: z.string(),
  scheduledTime: z.number(),
  dueAt: z.number(),
  source: sourceSchema,
  generation: z.int(),
  total: z.int(),
  /** Whether the firing wants this slot's outcome. Always so for a request. */
  awaited: z.boolean().optional(),
  parameter: z.string().optional(),
});

/** One shard of one firing. */
export type Slot = z.infer<typeof slotSchema>;

const runSchema = z.object({
  slot: slotSchema,
  /** The claim. Unset between two attempts. */
  owner: z.string().optional(),
  attempt: z.int(),
  startedAt: z.number(),
  /** When this attempt could, or the next one can, start. Unset for the first. */
  notBefore: z.number().optional(),
  /** The start of the attempt that the retries since go back to. */
  busySince: z.number().optional(),
  retries: z.int().optional(),
  failovers: z.int().optional(),
  /** Where the attempt before was interrupted. */
  takenFrom: z.string().optional(),
  checkpoint: z.unknown().optional(),
});

/** A slot that has begun and has no final outcome yet. */
export type Run = z.infer<typeof runSchema>;

export const outcomeSchema = z.object({
  id: z.string(),
  jobName: z.string(),
  firingId: z.string(),
  shardingItem: z.int(),
  shardingTotalCount: z.int(),
  scheduledTime: z.number(),
  dueAt: z.number(),
  source: sourceSchema,
  attempt: z.int(),
  fencingToken: z.number(),
  instanceId: z.string(),
  startedAt: z.number(),
  status: z.enum(['succeeded', 'failed', 'timed-out', 'cancelled', 'skipped', 'missed', 'lost']),
  finishedAt: z.number(),
  final: z.boolean(),
  reason: z.string().optional(),
  error: z.object({ message: z.string(), stack: z.string().optional() }).optional(),
  through: z.number().optional(),
  count: z.number().optional(),
}) satisfies z.ZodType<ShardOutcome>;

export const recordSchema = z.object({
  format: z.literal(FORMAT),
  /** Every fire time up to this one has a final outcome. */
  served: z.number(),
  /** The server's clock when `served` was set. */
  servedByServer: z.number(),
  /** When the last scheduled slot ended. */
  restedAt: z.number(),
  /** Fire times before this passed while the shard was busy. */
  busyUntil: z.number(),
  /** Until this time the shard was held back for lack of capacity. */
  waitedUntil: z.number().optional(),
  /** The token of `run`, or the last one given out. */
  token: z.number(),
  run: runSchema.optional(),
  /** The last outcome, after those that history has yet to store. */
  outcomes: z.array(outcomeSchema),
  /** The last outcome has yet to be copied to its firing. Nothing else happens to the shard before that. */
  unpublished: z.boolean().optional(),
});

/** The one authority on a shard. Every change is a version-checked write. */
export type ShardRecord = z.infer<typeof recordSchema>;

export const BLANK_RECORD: ShardRecord = {
  format: FORMAT,
  served: 0,
  servedByServer: 0,
  restedAt: 0,
  busyUntil: 0,
  token: 0,
  outcomes: [],
};

/** A record as an onlooker sees it. Only the shard's own loop repairs one. */
export async function peekRecord(session: Session, path: string, watcher?: Watcher): Promise<ShardRecord | undefined> {
  return decodeIfReadable(recordSchema, (await session.get(path, watcher))?.data);
}

/**
 * Reads a record and, if `wanted`, writes it back unchanged. That fails every write decided before, and whoever
 * decides again has heard of all that happened before this.
 */
export async function fenceRecord(
  session: Session,
  path: string,
  wanted: (record: ShardRecord) => boolean,
): Promise<ShardRecord | undefined> {
  for (;;) {
    const node = await session.get(path);
    const record = decodeIfReadable(recordSchema, node?.data);
    if (!node || !record || !wanted(record) || (await trySet(session, path, node.data, node.stat.version)))
      return record;
  }
}

/** The time after which the shard's next slot lies. A shard that a layout added owes nothing from before. */
export function cursorOf(record: ShardRecord, layout: Layout): number {
  return Math.max(record.served, layout.from - 1);
}

export function isScheduled(slot: Pick<Slot, 'source'>): boolean {
  return slot.source === 'NORMAL_TRIGGER' || slot.source === 'MISFIRE';
}

export interface ShardName {
  readonly jobName: string;
  readonly incarnation: string;
  readonly item: number;
}

export function describeRun({ jobName, incarnation, item }: ShardName, run: Run, token: number): RunInfo {
  const { slot } = run;
  return {
    id: `${incarnation}-${item}-${token}`,
    jobName,
    firingId: slot.firingId,
    shardingItem: item,
    shardingTotalCount: slot.total,
    scheduledTime: slot.scheduledTime,
    dueAt: run.notBefore ?? slot.dueAt,
    source: run.takenFrom === undefined ? slot.source : 'FAILOVER',
    attempt: run.attempt,
    fencingToken: token,
    instanceId: run.owner ?? '',
    startedAt: run.startedAt,
  };
}
