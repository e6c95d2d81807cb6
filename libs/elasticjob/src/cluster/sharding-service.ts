import { sameJson } from '../support/same-json.js';
import { assign, type Assignment, placedMembers } from './assignment.js';
import type { ClusterNode } from './cluster-node.js';
import type { LiveJob } from './live-job.js';
import type { LoadLedger } from './load-ledger.js';
import type { Plan } from './plan.js';
import type { JobShardingStrategy } from './strategies/job-sharding-strategy.js';

/** A fire time just before the first instance joined was missed by a hair, and is only late. */
export const JOINING_ALLOWANCE = 1000;

export interface ShardingTools {
  readonly ledger: LoadLedger;
  strategyNamed(name: string | undefined): JobShardingStrategy | undefined;
}

/** The leader's reassignment of one job. The strategy is asked only when something that it depends on has changed. */
export class ShardingService {
  private round: number;
  private last?: { readonly inputs: string; readonly assignment: Assignment };
  /** The moment, between two fire times, at which a strategy that moves with every firing is asked again. */
  private nextRoundAt?: number;

  constructor(
    private readonly job: LiveJob,
    private readonly tools: ShardingTools,
  ) {
    this.round = job.stored.stat.version;
  }

  get movesEveryFiring(): boolean {
    return this.tools.strategyNamed(this.job.stored.plan.settings.strategy)?.everyFiring === true;
  }

  nextRound(): void {
    this.round++;
  }

  /** When `reassign` should be called again though nothing else changes. */
  wakeTime(): number | undefined {
    return this.nextRoundAt;
  }

  reassign(plan: Plan, members: readonly ClusterNode[]): Plan {
    const { job, tools } = this;
    const { settings, layout } = plan;
    this.turnWithSchedule(plan);
    const candidates = placedMembers(plan, members).map(({ id }) => id);
    const inputs = JSON.stringify([
      [members.map(({ id }) => id), candidates, plan.disabledServers, layout.total, layout.members, this.round],
      [settings.strategy, settings.placement, settings.shardPlacements, settings.load],
    ]);
    if (this.last?.inputs !== inputs) {
      const hints = {
        previous: new Map(Object.entries(plan.assignment)),
        otherLoad: tools.ledger.without(job.name),
        load: settings.load,
        round: this.round,
      };
      const { assignment, flaw } = assign({
        jobName: job.name,
        plan,
        members,
        strategy: tools.strategyNamed(settings.strategy),
        hints,
      });
      this.last = { inputs, assignment };
      // At once, so that the next job to be assigned sees this one's load.
      tools.ledger.record(job.name, assignment, settings.load);
      if (flaw)
        job.report(
          'strategy-failed',
          `The strategy ${settings.strategy} cannot be used: ${flaw}. The average allocation stands in.`,
        );
      if (candidates.length === 0)
        job.report(
          'unplaceable',
          `None of the ${members.length} instances is enabled and fits the placement ${JSON.stringify(settings.placement)}.`,
        );
    }
    const { assignment } = this.last;
    const broadcastMembers = settings.broadcast ? candidates : [];
    if (sameJson(assignment, plan.assignment) && sameJson(broadcastMembers, plan.broadcastMembers)) return plan;
    return { ...plan, assignment, broadcastMembers, unattendedUntil: this.unattendedUntil(plan, members) };
  }

  /** When no assignee is left, nobody could run what was due before the first of today's members came. */
  private unattendedUntil(plan: Plan, members: readonly ClusterNode[]): number {
    if (members.some(({ id }) => id in plan.assignment)) return plan.unattendedUntil;
    // A new job has no assignment either, for as long as it has no shards.
    const unplaced =
      this.job.stored.plan.layout.total > 0 && plan.memberCount > 0 && Object.keys(plan.assignment).length === 0;
    if (unplaced) return this.job.host.scope.now() - JOINING_ALLOWANCE;
    const firstJoined = Math.min(...members.map(({ stat }) => stat.createdAt)) + this.job.host.scope.clockOffset;
    return Math.max(plan.unattendedUntil, Math.round(firstJoined - JOINING_ALLOWANCE));
  }

  private turnWithSchedule({ settings }: Plan): void {
    const now = this.job.host.scope.now();
    if (!this.movesEveryFiring) this.nextRoundAt = undefined;
    else if (this.nextRoundAt === undefined || now >= this.nextRoundAt) {
      if (this.nextRoundAt !== undefined) this.round++;
      const { timeline } = this.job.stored;
      const first = timeline.next(now, now);
      if (first === undefined) this.nextRoundAt = undefined;
      else if (settings.fixedDelayMilliseconds) this.nextRoundAt = first;
      else
        this.nextRoundAt = Math.round((first + (timeline.next(first) ?? first)) / 2) + timeline.periodAt(first).delay;
    }
  }
}
