import { z } from 'zod';
import type { StatePaths } from '../cluster/paths.js';
import type { PlanAccess, StoredPlan } from '../cluster/plan-store.js';
import { announcementOf, type Layout, type Plan } from '../cluster/plan.js';
import { createNode } from '../registry/nodes.js';
import { parentOf } from '../registry/paths.js';
import type { Session } from '../registry/registry.js';
import { decode, FORMAT, type Unreadable } from '../registry/stored.js';
import type { Slot } from '../shard/record.js';

const SCHEDULED_PREFIX = 'at-';
/** Requests with an idempotency key are remembered for longer. */
export const KEYED_PREFIX = 'key-';

export function scheduledFiringId(time: number): string {
  return SCHEDULED_PREFIX + time;
}

/** Undefined for the id of a request. */
export function scheduledTimeOf(firingId: string): number | undefined {
  return /^at-\d+$/.test(firingId) ? Number(firingId.slice(SCHEDULED_PREFIX.length)) : undefined;
}

const requestSchema = z.object({
  format: z.literal(FORMAT),
  source: z.enum(['MANUAL', 'DEPENDENCY']),
  scheduledTime: z.number(),
  parameter: z.string().optional(),
  items: z.array(z.int().nonnegative()).optional(),
  /** Why every shard is to record it as skipped. */
  skip: z.string().optional(),
  actor: z.string().optional(),
  /** The jobs whose firings led to this one. */
  via: z.array(z.string()).optional(),
  /** The newest layout that the requester knew of. */
  generation: z.int(),
  clockOffset: z.number(),
});

type RequestData = z.infer<typeof requestSchema>;
export type NewRequest = Omit<RequestData, 'format' | 'generation' | 'clockOffset'>;

/** A firing that no schedule made. It stays in the queue until every shard has an outcome for it. */
export interface Request extends RequestData {
  readonly id: string;
  /** When it was stored. */
  readonly time: number;
  readonly order: number;
}

/** The id is the node's name, so storing a request twice stores it once. False when the job is gone. */
export async function storeRequest(
  access: PlanAccess,
  { plan, paths }: StoredPlan,
  id: string,
  request: NewRequest,
): Promise<boolean> {
  const { generation } = plan.nextLayout ?? plan.layout;
  const data: RequestData = { format: FORMAT, ...request, generation, clockOffset: access.clockOffset };
  const options = { below: parentOf(paths.root) };
  return (await createNode(access.session, paths.queued(id), JSON.stringify(data), options)) !== 'no-parent';
}

export async function readRequest(
  session: Session,
  paths: StatePaths,
  id: string,
): Promise<Request | Unreadable | undefined> {
  const node = await session.get(paths.queued(id));
  const data = node && decode(requestSchema, node.data);
  if (typeof data !== 'object') return data;
  return { ...data, id, time: Math.round(node!.stat.createdAt + data.clockOffset), order: node!.stat.creationOrder };
}

/** Whether the request must wait for a layout that is not open yet. Every shard and the leader judge this alike. */
export function awaitsLayout({ layout, nextLayout }: Plan, request: Request): boolean {
  if (layout.total === 0) return true;
  return (
    nextLayout !== undefined &&
    (request.generation === nextLayout.generation || request.time >= announcementOf(nextLayout))
  );
}

export function requestSlot(
  { id, scheduledTime, time, source, parameter }: Request,
  { generation, total }: Layout,
): Slot {
  return { firingId: id, scheduledTime, dueAt: time, source, generation, total, awaited: true, parameter };
}
