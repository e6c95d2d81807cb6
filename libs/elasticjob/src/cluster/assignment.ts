// Who should run which shard. This is only advice: the claim on a shard's record decides who does.
import type { Placement } from '../config/job-settings.js';
import { describeError } from '../support/describe-error.js';
import { sortedItems } from '../support/items.js';
import type { ClusterNode } from './cluster-node.js';
import type { Plan } from './plan.js';
import type { JobInstance, JobShardingStrategy, ShardingHints } from './strategies/job-sharding-strategy.js';
import { AverageAllocationJobShardingStrategy } from './strategies/elasticjob-strategies.js';

export type Assignment = Plan['assignment'];

function placed<Instance extends JobInstance>(instances: readonly Instance[], placement: Placement): Instance[] {
  const labels = Object.entries(placement.labels ?? {});
  const labelled = instances.filter((instance) => labels.every(([key, value]) => instance.labels[key] === value));
  const zone = placement.preferredZones?.find((name) => labelled.some((instance) => instance.zone === name));
  return zone === undefined ? labelled : labelled.filter((instance) => instance.zone === zone);
}

/** The members that may take shards at all, oldest first. */
function enabledMembers(plan: Plan, members: readonly ClusterNode[]): ClusterNode[] {
  const enabled = members.filter(({ serverIp }) => !plan.disabledServers.includes(serverIp));
  // An instance that keeps no schedule would starve its shards.
  const scheduling = enabled.filter(({ data }) => data.schedule);
  return scheduling.length > 0 ? scheduling : enabled;
}

export function placedMembers(plan: Plan, members: readonly ClusterNode[]): ClusterNode[] {
  return placed(enabledMembers(plan, members), plan.settings.placement);
}

function flawOf(result: Map<string, number[]>, instances: readonly JobInstance[], total: number): string | undefined {
  const assigned = new Set<number>();
  for (const [id, items] of result) {
    if (!instances.some((instance) => instance.id === id)) return `it named the unknown instance ${String(id)}`;
    for (const item of items) {
      if (!Number.isInteger(item) || item < 0 || item >= total) return `it assigned the unknown shard ${item}`;
      if (assigned.has(item)) return `it assigned shard ${item} twice`;
      assigned.add(item);
    }
  }
  for (let item = 0; item < total; item++) if (!assigned.has(item)) return `it dropped shard ${item}`;
  return undefined;
}

export interface AssignmentInput {
  readonly jobName: string;
  readonly plan: Plan;
  readonly members: readonly ClusterNode[];
  readonly strategy: JobShardingStrategy | undefined;
  readonly hints: ShardingHints;
}

function allocate(
  input: AssignmentInput,
  candidates: readonly ClusterNode[],
): { result: Map<string, number[]>; flaw?: string } {
  const { jobName, plan, strategy, hints } = input;
  const { total } = plan.layout;
  // A copy for each call: a strategy may sort or empty its argument.
  const instances = (): JobInstance[] =>
    candidates.map(({ id, serverIp, weight, zone, labels }) => ({ id, serverIp, weight, zone, labels }));
  let flaw: string | undefined = 'this application has no such strategy';
  try {
    const result = strategy?.sharding(instances(), jobName, total, hints);
    if (strategy) flaw = result && Symbol.iterator in result ? flawOf(result, candidates, total) : 'it returned no Map';
    if (result && !flaw) return { result };
  } catch (error) {
    flaw = `it threw: ${describeError(error).message}`;
  }
  return { result: new AverageAllocationJobShardingStrategy().sharding(instances(), jobName, total), flaw };
}

/** `flaw` says what was wrong with the strategy, in which case the average allocation stands in. */
export function assign(input: AssignmentInput): { assignment: Assignment; flaw?: string } {
  const { plan, members } = input;
  const candidates = placedMembers(plan, members);
  const owners: string[] = [];
  let flaw: string | undefined;
  if (plan.layout.members) {
    // Someone must record that the slots of a member that has left were skipped.
    for (const id of candidates.length > 0 ? plan.layout.members : [])
      owners.push(candidates.some((node) => node.id === id) ? id : candidates[0]!.id);
  } else if (candidates.length > 0 && plan.layout.total > 0) {
    const allocation = allocate(input, candidates);
    flaw = allocation.flaw;
    for (const [id, items] of allocation.result) for (const item of items) owners[item] = id;
    for (const placement of plan.settings.shardPlacements) {
      const labels = { ...plan.settings.placement.labels, ...placement.labels };
      const chosen = placed(enabledMembers(plan, members), { ...placement, labels });
      const items = chosen.length > 0 ? sortedItems(placement.items).filter((item) => item < plan.layout.total) : [];
      items.forEach((item, index) => (owners[item] = chosen[index % chosen.length]!.id));
    }
  }
  const assignment: Assignment = {};
  owners.forEach((id, item) => (assignment[id] ??= []).push(item));
  return { assignment, flaw };
}
