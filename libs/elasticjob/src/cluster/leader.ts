/**
 * What a job's oldest member does for it. Leading gives no authority: each of its writes is checked against the
 * plan's version, so two instances that both think they lead can only repeat each other's work.
 */
import type { JobSettings } from '../config/job-settings.js';
import { ParentLinks } from '../firing/dependencies.js';
import { FiringSupervisor } from '../firing/supervisor.js';
import { removeNode } from '../registry/nodes.js';
import { sameJson } from '../support/same-json.js';
import type { ClusterNode } from './cluster-node.js';
import { DISTRUST_LIMIT } from './cluster-time.js';
import { mergeDeclaration } from './declaration.js';
import { LayoutChange } from './layout-change.js';
import type { LiveJob } from './live-job.js';
import { Loop } from './loop.js';
import { clusterPaths } from './paths.js';
import { withoutTimesAfter, withSettings } from './plan-changes.js';
import { type StoredPlan, writePlan } from './plan-store.js';
import type { Plan } from './plan.js';
import { removeJob } from './removal.js';
import { ShardingService, type ShardingTools } from './sharding-service.js';

export interface LeaderTools extends ShardingTools {
  /** Absent for a job made at run time. */
  readonly declaration?: { readonly settings: JobSettings; readonly overwrite?: boolean };
  /** The job's members, oldest first. Undefined while a change to them is being read. */
  members(): readonly ClusterNode[] | undefined;
  /** Called whenever the plan needs no change. */
  onSettled(): void;
}

export class Leader {
  private readonly loop: Loop;
  private readonly layoutChange: LayoutChange;
  private readonly sharding: ShardingService;
  private readonly firings: FiringSupervisor;
  private readonly parents: ParentLinks;
  private declared = false;

  constructor(
    private readonly job: LiveJob,
    private readonly tools: LeaderTools,
  ) {
    this.loop = new Loop(job.host.scope, () => this.step(), job.name);
    this.layoutChange = new LayoutChange(job, this.loop);
    this.sharding = new ShardingService(job, tools);
    this.parents = new ParentLinks(job);
    this.firings = new FiringSupervisor(job, () => {
      if (!this.sharding.movesEveryFiring) return;
      this.sharding.nextRound();
      this.loop.wake();
    });

    job.host.scope.events.emit({ type: 'elected', jobName: job.name });
  }

  wake(): void {
    this.loop.wake();
    this.queueChanged();
  }

  queueChanged(): void {
    if (!this.job.stored.plan.removed) this.firings.update();
  }

  /** Resolves once the job is listed with those of its parents that exist. */
  linked(): Promise<void> {
    return this.parents.idle();
  }

  flush(): Promise<void> {
    return this.firings.flush();
  }

  stop(): void {
    this.loop.stop();
    this.firings.stop();
    this.parents.stop();
  }

  private async step(): Promise<void> {
    const { job } = this;
    const { scope } = job.host;
    let members = this.tools.members();
    if (!job.planIsFresh || !members) return;
    const { stored } = job;
    if (stored.plan.removed) {
      this.firings.stop();
      return removeJob(scope.session, stored);
    }
    if (members[0]?.id !== scope.instanceId) return;

    let plan = this.withTrustedTimes(stored);
    if (!this.declared) plan = this.withDeclaration(plan);
    if (sameJson(plan, stored.plan)) {
      this.declared = true;
      this.parents.update();
      plan = await this.layoutChange.advance(stored);
    }
    // Instances that start together have often joined meanwhile, which saves a write for each.
    const latest = this.tools.members();
    if (latest?.[0]?.id === scope.instanceId) members = latest;
    plan = { ...this.sharding.reassign(plan, members), memberCount: members.length, typeName: job.code.typeName };
    this.loop.wakeBy(this.sharding.wakeTime());
    if (sameJson(plan, stored.plan)) return this.tools.onSettled();
    // Whether or not this write wins, a plan changes and wakes this loop. Only a write that never arrived does not.
    if (!(await writePlan(scope, job.name, plan, stored.stat))) return this.loop.wake();
    this.announce(stored.plan, plan);
    // Code has taken over the name of a job that was made at run time.
    const { handler } = stored.plan;
    if (handler !== plan.handler) await removeNode(scope.session, clusterPaths.listed(handler!, job.name));
  }

  private withDeclaration(plan: Plan): Plan {
    const { onceListeners = [] } = this.job.code;
    const { declaration } = this.tools;
    const described = { ...plan, hooked: onceListeners.length > 0 };
    if (!declaration) return described;
    const settings = mergeDeclaration(this.job.name, plan, declaration, (message) =>
      this.job.host.logger.warn(message),
    );
    return { ...withSettings(described, settings), declared: declaration.settings, handler: undefined };
  }

  private withTrustedTimes({ plan, stat }: StoredPlan): Plan {
    const { scope } = this.job.host;
    const now = scope.now();
    return withoutTimesAfter(plan, Math.max(now, stat.modifiedAt + scope.clockOffset) + DISTRUST_LIMIT, now);
  }

  private announce(before: Plan, { assignment, memberCount }: Plan): void {
    const { events } = this.job.host.scope;
    const jobName = this.job.name;
    if (!sameJson(assignment, before.assignment)) events.emit({ type: 'resharded', jobName, assignment });
    if (memberCount !== before.memberCount) {
      events.emit({ type: 'members-changed', jobName, count: memberCount, previous: before.memberCount });
    }
  }
}
