// A dependent job has one gate for each scheduled time, which gathers its parents' shards until all have succeeded.
import { z } from 'zod';
import { FORMAT } from '../registry/stored.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { allItems } from '../support/items.js';

const KEPT_VERDICTS = 64;

const verdictSchema = z.enum(['release', 'skip', 'wait']);
export type Verdict = z.infer<typeof verdictSchema>;

export const gateSchema = z.object({
  format: z.literal(FORMAT),
  /** The shards that each parent still owes. A parent that is not listed has not fired. */
  parents: z.array(z.object({ name: z.string(), total: z.int(), owed: z.array(z.int()) })),
  /** What each firing led to, so that a leader who repeats its predecessor's step decides the same. */
  verdicts: z.array(z.object({ firing: z.string(), verdict: verdictSchema })),
});

export type Gate = z.infer<typeof gateSchema>;

export const EMPTY_GATE: Gate = { format: FORMAT, parents: [], verdicts: [] };

export interface ParentFiring {
  readonly jobName: string;
  /** Unique among all jobs and their incarnations. */
  readonly key: string;
  readonly total: number;
  readonly outcomes: readonly ShardOutcome[];
}

export function passGate(
  gate: Gate,
  dependsOn: readonly string[],
  firing: ParentFiring,
): { gate: Gate; verdict: Verdict } {
  const earlier = gate.verdicts.find((entry) => entry.firing === firing.key);
  if (earlier) return { gate, verdict: earlier.verdict };

  const { jobName: name, total, outcomes } = firing;
  const known = gate.parents.find((parent) => parent.name === name && parent.total === total);
  const owed = new Set(known?.owed ?? allItems(total));
  for (const { shardingItem, status, attempt } of outcomes) {
    if (status === 'succeeded') owed.delete(shardingItem);
    else if (attempt > 0) owed.add(shardingItem);
  }
  const parents = [...gate.parents.filter((parent) => parent.name !== name), { name, total, owed: [...owed] }];
  const open = dependsOn.every((wanted) =>
    parents.some((parent) => parent.name === wanted && parent.owed.length === 0),
  );
  const verdict = open ? 'release' : outcomes.some(({ status }) => status !== 'succeeded') ? 'skip' : 'wait';
  const verdicts = [...gate.verdicts, { firing: firing.key, verdict } as const].slice(-KEPT_VERDICTS);
  // A release uses up what the parents gave, so that it takes all of them again to run the child again.
  return { gate: { format: FORMAT, parents: open ? [] : parents, verdicts }, verdict };
}
