// A firing that someone awaits has a node, with a copy of each shard's final outcome as a child.
import { z } from 'zod';
import type { StatePaths } from '../cluster/paths.js';
import { changeNode, createNode } from '../registry/nodes.js';
import type { Session, Watcher } from '../registry/registry.js';
import { decodeIfReadable, FORMAT } from '../registry/stored.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { outcomeSchema } from '../shard/record.js';
import { scheduledTimeOf } from './request.js';

const stateSchema = z.object({ cancelled: z.boolean().optional(), complete: z.boolean().optional() });

export type FiringState = z.infer<typeof stateSchema>;

/** Undefined until a shard has something to say, and again once the firing is forgotten. */
export async function readFiring(
  session: Session,
  paths: StatePaths,
  id: string,
  watcher?: Watcher,
): Promise<FiringState | undefined> {
  const node = await session.get(paths.firing(id), watcher);
  return node && (decodeIfReadable(stateSchema, node.data) ?? {});
}

export async function markFiring(session: Session, paths: StatePaths, id: string, mark: FiringState): Promise<void> {
  const change = (data?: string): string =>
    JSON.stringify({ format: FORMAT, ...decodeIfReadable(stateSchema, data), ...mark });
  await changeNode(session, paths.firing(id), change, { below: paths.root });
}

/** Creates a child of a firing's node, and that node if need be. The first writer wins. */
export async function createInFiring(
  session: Session,
  paths: StatePaths,
  id: string,
  name: string,
  data: string,
): Promise<boolean> {
  const path = `${paths.firing(id)}/${name}`;
  const first = await createNode(session, path, data, { below: paths.firing(id) });
  if (first !== 'no-parent') return first === 'created';
  // Queued before its node exists, so that a crash in between cannot hide the firing from the leader.
  if (scheduledTimeOf(id) !== undefined) await createNode(session, paths.queued(id), '', { below: paths.root });
  return (await createNode(session, path, data, { below: paths.root })) === 'created';
}

export function publishResult(session: Session, paths: StatePaths, outcome: ShardOutcome): Promise<boolean> {
  const data = JSON.stringify({ format: FORMAT, ...outcome });
  return createInFiring(session, paths, outcome.firingId, String(outcome.shardingItem), data);
}

export async function itemsWithResult(
  session: Session,
  paths: StatePaths,
  id: string,
  watcher?: Watcher,
): Promise<Set<number>> {
  const names = (await session.children(paths.firing(id), watcher)) ?? [];
  return new Set(names.map(Number).filter(Number.isInteger));
}

/** By item. */
export async function readResults(
  session: Session,
  paths: StatePaths,
  id: string,
  items: Iterable<number>,
): Promise<ShardOutcome[]> {
  const nodes = await Promise.all([...items].map((item) => session.get(paths.result(id, item))));
  const outcomes = nodes.map((node) => decodeIfReadable(outcomeSchema, node?.data));
  return outcomes.filter((outcome) => outcome !== undefined).sort((a, b) => a.shardingItem - b.shardingItem);
}
