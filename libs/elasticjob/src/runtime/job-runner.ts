import type { ClusterNode } from '../cluster/cluster-node.js';
import { encodeInstanceData } from '../cluster/instance-data.js';
import type { LeaderTools } from '../cluster/leader.js';
import type { JobHost } from '../cluster/live-job.js';
import { Loop, Watched } from '../cluster/loop.js';
import { Membership, type MembershipOwner } from '../cluster/membership.js';
import { clusterPaths, jobPaths, STATE_PREFIX } from '../cluster/paths.js';
import { createPlan, restorePlan } from '../cluster/plan-repair.js';
import { type PlanReading, readPlan, type StoredPlan } from '../cluster/plan-store.js';
import type { Plan } from '../cluster/plan.js';
import { removeJob } from '../cluster/removal.js';
import type { ShardingTools } from '../cluster/sharding-service.js';
import { type BridgeOwner, JavaBridge } from '../compat/java-bridge.js';
import type { Lane } from '../compat/lane.js';
import type { JobSettings } from '../config/job-settings.js';
import { createNode, removeNode, removeTree } from '../registry/nodes.js';
import type { Stat } from '../registry/registry.js';
import { newerFormatMessage } from '../registry/stored.js';
import { deferred } from '../support/waiting.js';
import type { InstanceSettings } from './job-definition.js';
import { JobIncarnation, type LocalJob } from './job-incarnation.js';

/** What a job's runner needs of its worker. */
export interface RunnerHost extends JobHost, ShardingTools {
  readonly instance: InstanceSettings;
  readonly nodes: Watched<ReadonlyMap<string, ClusterNode>>;
  readonly withdrawals: number;
  readonly mirrorLane: Lane;
  /** Whether this instance is stopping, or an operator has taken it or this job on it out of service. */
  drains(jobName: string): boolean;
  clockSuits(maxTimeDiffSeconds: number): boolean;
  stopJobHere(jobName: string): void;
}

/** One job under one session: keeps its plan in being, this instance among its members, and its incarnation running. */
export class JobRunner implements MembershipOwner, BridgeOwner {
  incarnation?: JobIncarnation;
  private readonly readiness = deferred();
  /** Resolves once this instance has joined the job and its shards are assigned, or it is clear that it will not. */
  readonly ready: Promise<void> = this.readiness.promise;
  private readonly plan: Watched<PlanReading>;
  private readonly membership: Membership;
  private readonly bridge: JavaBridge;
  private readonly repair: Loop;
  private readonly reconcile: Loop;
  private readonly leaderTools: LeaderTools;
  private reportedNewer = false;

  constructor(
    private readonly host: RunnerHost,
    readonly local: LocalJob,
    /** Whether the namespace had no node of this name when this instance joined. */
    isNew: boolean,
  ) {
    const { scope } = host;
    const { name, declaration } = local;
    // Sent ahead of the reads, which then find what they watch. Whatever goes wrong is left to the repair.
    if (isNew && declaration && !local.memory.plan) this.create(declaration.settings).catch(() => undefined);
    this.plan = new Watched(
      scope,
      (watcher) => readPlan(scope.session, name, watcher, !this.plan.value || !!this.plan.value.stat),
      () => this.planChanged(),
      name,
    );
    this.membership = new Membership(scope, name, this);
    this.bridge = new JavaBridge(scope, local, host.mirrorLane, this);
    this.repair = new Loop(scope, () => this.repairPlan(), name);
    this.reconcile = new Loop(scope, () => this.lookAgain(), name);
    this.leaderTools = {
      declaration,
      ledger: host.ledger,
      strategyNamed: (strategy) => host.strategyNamed(strategy),
      members: () => this.members(),
      onSettled: this.readiness.resolve,
    };
  }

  /** Called when this instance's standing may have changed. */
  update(): void {
    this.membership.wake();
    if (this.plan.value && !this.isSound(this.plan.value.plan)) this.repair.wake();
    this.updateStanding();
  }

  /** Resolves once this instance is out of the job's members, if it wants to be, and has nothing left to write. */
  async flush(): Promise<void> {
    await this.membership.idle();
    await this.incarnation?.flush();
  }

  stop(): void {
    for (const part of [this.plan, this.membership, this.bridge, this.repair, this.reconcile, this.incarnation])
      part?.stop();
    this.host.ledger.forget(this.local.name);
    this.readiness.resolve();
  }

  wantsMembership(): boolean {
    const plan = this.incarnation?.stored.plan;
    if (!plan || plan.removed || this.host.drains(this.local.name) || !this.bridge.allowsMembership) return false;
    return this.offersCodeFor(plan) && this.host.clockSuits(plan.settings.maxTimeDiffSeconds);
  }

  withdrawals(): number {
    return this.host.withdrawals;
  }

  instanceData(): string {
    return encodeInstanceData(this.host.scope.instanceId, this.host.instance.ip, this.local.declaration?.settings);
  }

  orderedToStop(): void {
    this.host.stopJobHere(this.local.name);
  }

  memberIds(): readonly string[] {
    return this.membership.ids.value ?? [];
  }

  membersChanged(): void {
    this.updateStanding();
    this.incarnation?.resume();
  }

  private updateStanding(): void {
    const { incarnation, host, bridge } = this;
    bridge.checkForJava();
    if (!incarnation) return;
    const { stored } = incarnation;
    const members = this.members();
    const active = this.wantsMembership() && bridge.allowsClaims;
    const led = incarnation.leader !== undefined;
    // The last instance to stop, and the leader of a job that is being removed, finish what they have begun.
    const staysOn = led && (stored.plan.removed || (host.stopping && members?.length === 0));
    const leads = members ? members[0]?.id === host.scope.instanceId || staysOn : led;
    incarnation.update({ active, leads, draining: host.drains(this.local.name) });
    bridge.update();
    // A job that is declared here outlives its removal, and is ready only once it has been made anew.
    if (stored.plan.removed ? this.local.declaration : !bridge.decided) return;
    if (!active || (members && this.membership.present && !leads)) this.readiness.resolve();
  }

  private isSound(plan: Plan | undefined): boolean {
    return plan !== undefined && this.offersCodeFor(plan) && !(plan.removed && this.local.declaration);
  }

  private offersCodeFor(plan: Plan): boolean {
    return this.local.declaration !== undefined || plan.handler === this.local.handlerName;
  }

  private members(): ClusterNode[] | undefined {
    const { ids } = this.membership;
    const { nodes } = this.host;
    if (!ids.fresh || !nodes.fresh) return undefined;
    const present = new Set(ids.value);
    return [...nodes.value!.values()].filter(({ id }) => present.has(id));
  }

  private planChanged(): void {
    const { host, local } = this;
    const reading = this.plan.value!;
    if (!reading.plan) {
      if (reading.fault !== 'newer') return this.repair.wake();
      if (!this.reportedNewer)
        host.scope.report('newer-format', newerFormatMessage(jobPaths.plan(local.name)), local.name);
      this.reportedNewer = true;
      return this.retire();
    }
    local.memory.plan = reading.plan;
    host.ledger.record(local.name, reading.plan.assignment, reading.plan.settings.load);
    if (this.incarnation?.stored.plan.incarnation !== reading.plan.incarnation) {
      this.incarnation?.stop();
      this.incarnation = new JobIncarnation(local, host, reading, {
        plan: this.plan,
        memberIds: this.membership.ids,
        leaderTools: this.leaderTools,
        runLasts: (item, since) => this.bridge.runLasts(item, since),
      });
    }
    this.incarnation.adopt(reading);
    this.scheduleReconcile();
    this.update();
  }

  private retire(): void {
    this.incarnation?.stop();
    this.incarnation = undefined;
    this.membership.wake();
    this.readiness.resolve();
  }

  private async repairPlan(): Promise<void> {
    const { scope } = this.host;
    const { name, declaration, memory, handlerName } = this.local;
    const reading = this.plan.value;
    if (!this.plan.fresh || !reading) return;
    if (reading.plan) return this.finishOperation(reading);
    if (reading.fault === 'newer') return;
    const remembered = memory.plan;
    // A job that was shut down here and then deleted is meant to be gone. Java's tools remove one in that way.
    if (remembered && reading.fault === 'absent' && this.host.drains(name)) return this.retire();
    // A job made at run time is wanted for as long as its handler lists it.
    const wanted = declaration ?? (await scope.session.exists(clusterPaths.listed(handlerName!, name)));
    let written: boolean;
    if (wanted && remembered && !remembered.removed)
      written = await restorePlan(scope, name, remembered, scope.random, reading.stat);
    else if (declaration) written = await this.create(declaration.settings, reading.stat);
    else return this.retire();
    if (!written) this.plan.refresh();
    else if (remembered?.removed === false || reading.fault === 'garbled') {
      scope.report(
        'repaired',
        `${jobPaths.plan(name)} was ${reading.fault === 'absent' ? 'missing' : 'garbled'} and has been rebuilt.`,
        name,
      );
    }
  }

  private create(settings: JobSettings, over?: Stat): Promise<boolean> {
    const { scope, instance } = this.host;
    const { name, code } = this.local;
    const hooked = (code.onceListeners?.length ?? 0) > 0;
    const seed = { typeName: code.typeName, settings, declared: settings, hooked, defaultTimeZone: instance.timeZone };
    return createPlan(scope, name, seed, scope.random, over);
  }

  /** A removal or a change of handler whose operator was cut off would leave the job with nobody to run it. */
  private async finishOperation(stored: StoredPlan): Promise<void> {
    const { session } = this.host.scope;
    const { name, declaration, handlerName } = this.local;
    const { removed, handler } = stored.plan;
    if (declaration && removed) await removeJob(session, stored);
    if (declaration || removed || handler === handlerName) return;
    if (handler !== undefined) await createNode(session, clusterPaths.listed(handler, name));
    await removeNode(session, clusterPaths.listed(handlerName!, name));
  }

  private scheduleReconcile(): void {
    const { scope } = this.host;
    const minutes = this.incarnation?.stored.plan.settings.reconcileIntervalMinutes ?? 0;
    // Spread out, so that many jobs do not all read at one moment.
    if (minutes > 0) this.reconcile.wakeBy(Math.round(scope.now() + minutes * 60_000 * (1 - scope.random() / 10)));
  }

  /** The backstop for what no watch covers. */
  private async lookAgain(): Promise<void> {
    const { incarnation } = this;
    this.scheduleReconcile();
    if (!incarnation) return;
    incarnation.rereadShards();
    if (!incarnation.leader) return;
    const { session } = this.host.scope;
    const root = jobPaths.root(this.local.name);
    const states = ((await session.children(root)) ?? []).filter((child) => child.startsWith(STATE_PREFIX));
    // Looked at after the list, so that a newer incarnation's state is never taken for an old one.
    if (!(await incarnation.catchUp())) return;
    const old = states.map((child) => `${root}/${child}`).filter((path) => path !== incarnation.stored.paths.root);
    await Promise.all(old.map((path) => removeTree(session, path)));
  }
}
