import { type ClusterNode, offsetsOf, readNodes } from '../cluster/cluster-node.js';
import { agreedOffset } from '../cluster/cluster-time.js';
import { type PlanAccess, readPlan, type StoredPlan, usablePlan } from '../cluster/plan-store.js';
import type { Session } from '../registry/registry.js';
import { ElasticJobError } from '../support/errors.js';
import { sortedItems } from '../support/items.js';

/** What one operation works with. Its times are the cluster's, whatever this machine's clock says. */
export class OperationContext implements PlanAccess {
  private nodeList?: Promise<Map<string, ClusterNode>>;

  private constructor(
    readonly session: Session,
    public clockOffset: number,
    readonly random: () => number,
  ) {}

  /** A worker knows the cluster's clock already. A client asks. */
  static async open(
    session: Session,
    knownOffset: number | undefined,
    random: () => number,
  ): Promise<OperationContext> {
    const context = new OperationContext(session, knownOffset ?? 0, random);
    if (knownOffset === undefined) context.clockOffset = agreedOffset(offsetsOf(await context.nodes()), 0);
    return context;
  }

  now(): number {
    return Math.round(this.session.serverTime() + this.clockOffset);
  }

  nodes(): Promise<Map<string, ClusterNode>> {
    return (this.nodeList ??= readNodes(this.session));
  }

  async plan(jobName: string): Promise<StoredPlan> {
    return usablePlan(jobName, await readPlan(this.session, jobName));
  }
}

export function invalid(jobName: string, problem: string): ElasticJobError {
  return new ElasticJobError('INVALID_ARGUMENT', `Job "${jobName}": ${problem}`);
}

export function staleRevision(jobName: string, revision: number): ElasticJobError {
  return new ElasticJobError(
    'CONFLICT',
    `Job "${jobName}" was changed by someone else since revision ${revision}. Read it again, and repeat the edit.`,
  );
}

/** The chosen shards in order, or undefined for all. */
export function checkItems(
  { jobName, plan }: Pick<StoredPlan, 'jobName' | 'plan'>,
  items: number[] | undefined,
): number[] | undefined {
  const total = plan.settings.broadcast ? (plan.nextLayout ?? plan.layout).total : plan.settings.shardingTotalCount;
  return checkItemsBelow(jobName, total, items);
}

export function checkItemsBelow(jobName: string, total: number, items: number[] | undefined): number[] | undefined {
  if (items === undefined) return undefined;
  const accepted = `a list of shards from 0 to ${total - 1}`;
  if (!Array.isArray(items) || items.length === 0) throw invalid(jobName, `items must be ${accepted}, or left out.`);
  const wrong = items.findIndex((item) => !Number.isInteger(item) || item < 0 || item >= total);
  if (wrong >= 0)
    throw invalid(jobName, `there is no shard ${JSON.stringify(items[wrong])}. items must be ${accepted}.`);
  return sortedItems(items);
}
