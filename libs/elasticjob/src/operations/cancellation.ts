import { changePlan, type StoredPlan } from '../cluster/plan-store.js';
import type { Plan } from '../cluster/plan.js';
import { awaitsLayout, readRequest, requestSlot } from '../firing/request.js';
import { itemsWithResult, markFiring, publishResult, readResults } from '../firing/results.js';
import type { Session } from '../registry/registry.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { fenceRecord, peekRecord, type ShardRecord } from '../shard/record.js';
import { CANCEL_REASONS, passOutcome } from '../shard/transitions.js';
import { allItems } from '../support/items.js';
import { sameJson } from '../support/same-json.js';
import type { OperationContext } from './operation-context.js';
import { checkRequestId, requestNotFound } from './triggers.js';

type Cancellation = Plan['cancellations'][number];

/** Names these slots in the plan, where their owners look. Entries whose slots have ended make way. */
async function announce(
  context: OperationContext,
  { jobName, plan, paths }: StoredPlan,
  added: readonly Cancellation[],
): Promise<void> {
  if (added.length === 0) return;
  const isLive = async ({ firingId, items }: Cancellation): Promise<boolean> => {
    const records = await Promise.all(items.map((item) => peekRecord(context.session, paths.record(item))));
    return records.some((record) => record?.run?.slot.firingId === firingId);
  };
  const live = await Promise.all(plan.cancellations.map(isLive));
  const outdated = [...plan.cancellations.filter((_, index) => !live[index]), ...added];
  await changePlan(context, jobName, (newest) => {
    const kept = newest.cancellations.filter((entry) => !outdated.some((other) => sameJson(entry, other)));
    return { ...newest, cancellations: [...kept, ...added] };
  });
}

/** Cancels what these shards are running, or waiting to try again. Returns how many slots that is. */
export async function cancelRuns(
  context: OperationContext,
  stored: StoredPlan,
  chosen: number[] | undefined,
): Promise<number> {
  const items = chosen ?? allItems(stored.plan.layout.total);
  const records = await Promise.all(items.map((item) => peekRecord(context.session, stored.paths.record(item))));
  const byFiring = new Map<string, number[]>();
  records.forEach((record, index) => {
    const firingId = record?.run?.slot.firingId;
    if (firingId !== undefined)
      byFiring
        .set(firingId, byFiring.get(firingId) ?? [])
        .get(firingId)!
        .push(items[index]!);
  });
  await announce(
    context,
    stored,
    [...byFiring].map(([firingId, running]) => ({ firingId, items: running })),
  );
  return records.filter((record) => record?.run).length;
}

/**
 * Where a shard stands with a request that is marked cancelled. Rewriting its record makes a claim fail that was
 * decided before the mark.
 */
async function fence(session: Session, path: string, firingId: string): Promise<'running' | 'over' | 'unstarted'> {
  const isRunning = (record?: ShardRecord): boolean => record?.run?.slot.firingId === firingId;
  const isOver = (record?: ShardRecord): boolean => record?.outcomes.at(-1)?.firingId === firingId;
  const record = await fenceRecord(session, path, (read) => !isRunning(read) && !isOver(read));
  if (isRunning(record)) return 'running';
  return isOver(record) ? 'over' : 'unstarted';
}

/** Withdraws a request. `recorded` hears of the slots that end here, without waiting for their shard to come to them. */
export async function cancelRequest(
  context: OperationContext,
  stored: StoredPlan,
  id: string,
  recorded: (outcome: ShardOutcome) => void,
): Promise<number> {
  const { session } = context;
  const { jobName, paths } = stored;
  checkRequestId(jobName, id);
  const request = await readRequest(session, paths, id);
  if (typeof request !== 'object') {
    if (await session.exists(paths.firing(id))) return 0;
    throw requestNotFound(jobName, id);
  }
  await markFiring(session, paths, id, { cancelled: true });
  const { plan } = await context.plan(jobName);
  const waiting = awaitsLayout(plan, request);
  const layout = waiting ? (plan.nextLayout ?? plan.layout) : plan.layout;
  // A change of layout can still take another shape or be put off, so the shards record these slots themselves.
  const unsettled = waiting && plan.layout.total > 0;
  const reported = await itemsWithResult(session, paths, id);
  const running: number[] = [];
  const cancel = async (item: number): Promise<boolean> => {
    const standing = await fence(session, paths.record(item), id);
    if (standing !== 'unstarted') return standing === 'running' && running.push(item) > 0;
    if (unsettled) return true;
    const passed = {
      slot: requestSlot(request, layout),
      status: 'cancelled',
      reason: CANCEL_REASONS.cancelled,
    } as const;
    const moment = { shard: { jobName, incarnation: plan.incarnation, item }, instanceId: '', now: context.now() };
    const outcome = passOutcome(passed, moment);
    // After a lost reply, the result that was there first is this one.
    const published =
      (await publishResult(session, paths, outcome)) ||
      sameJson(await readResults(session, paths, id, [item]), [outcome]);
    if (published) recorded(outcome);
    return published;
  };
  const cancelled = await Promise.all(
    (request.items ?? allItems(layout.total)).filter((item) => !reported.has(item)).map(cancel),
  );
  await announce(context, stored, running.length > 0 ? [{ firingId: id, items: running }] : []);
  return cancelled.filter(Boolean).length;
}
