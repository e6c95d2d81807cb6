import { type ClusterNode, offsetsOf, readNodes } from '../cluster/cluster-node.js';
import { agreedOffset, SKEW_LIMIT } from '../cluster/cluster-time.js';
import { LoadLedger } from '../cluster/load-ledger.js';
import { Watched } from '../cluster/loop.js';
import { changeNodeData, withJobStopped } from '../cluster/own-node.js';
import { clusterPaths } from '../cluster/paths.js';
import type { Scope } from '../cluster/scope.js';
import type { Pulse } from '../cluster/pulse.js';
import { keepStamp, type Stamp } from '../cluster/stamp.js';
import { builtInStrategy } from '../cluster/strategies/built-in.js';
import type { JobShardingStrategy } from '../cluster/strategies/job-sharding-strategy.js';
import { Lane } from '../compat/lane.js';
import type { Capacity } from '../execution/capacity.js';
import type { LocalRuns } from '../execution/local-runs.js';
import type { SessionEvent, Watcher } from '../registry/registry.js';
import { newerFormatMessage } from '../registry/stored.js';
import type { OutcomeJournal } from '../shard/outcome.js';
import type { Logger } from '../support/logger.js';
import { HandlerList } from './handler-list.js';
import { Heartbeat } from './heartbeat.js';
import type { InstanceSettings } from './job-definition.js';
import { JobRunner, type RunnerHost } from './job-runner.js';
import type { ProcessState } from './process-state.js';

const CLOCK_NOISE = 250;
/** Java's view of the jobs waits until they are all joined, unless one of them keeps failing to. */
const LONGEST_MIRROR_WAIT = 30_000;

/** All that one session does as a member of the cluster. */
export class Worker implements RunnerHost {
  readonly logger: Logger;
  readonly runs: LocalRuns;
  readonly capacity: Capacity;
  readonly journal?: OutcomeJournal;
  readonly instance: InstanceSettings;
  readonly keepsSchedule: boolean;
  readonly pulse: Pulse;
  forgottenUntil: number;
  readonly mirrorLane: Lane;
  /** Resolves once every job is joined and linked to its parents. */
  readonly ready: Promise<void>;
  readonly ledger = new LoadLedger();
  readonly nodes: Watched<ReadonlyMap<string, ClusterNode>>;
  readonly runners = new Map<string, JobRunner>();
  withdrawals = 0;
  cutOffUntil = 0;
  stopping = false;
  private readonly handlerLists: HandlerList[];
  private readonly stamp: Watched<Stamp>;
  private readonly heartbeat: Heartbeat;
  private knownIds: readonly string[] = [];
  /** This clock less the cluster's, as last acted on. */
  private skew = 0;

  constructor(
    readonly scope: Scope,
    private readonly state: ProcessState,
    stamp: Stamp,
    /** The names in the namespace when this session joined. */
    private readonly storedJobs: ReadonlySet<string>,
    /** Gives up this session for a new one. */
    private readonly rejoin: () => void,
  ) {
    const { options, jobs } = state;
    ({ logger: this.logger, journal: this.journal, instance: this.instance, schedule: this.keepsSchedule } = options);
    ({ runs: this.runs, capacity: this.capacity, pulse: this.pulse } = state);
    this.forgottenUntil = stamp.forgottenUntil;

    this.nodes = new Watched(
      scope,
      (watcher) => this.readNodes(watcher),
      () => this.nodesChanged(),
    );
    this.handlerLists = jobs.workload.handlers.map(
      (handler) =>
        new HandlerList(scope, handler, jobs, {
          changed: (name) => this.jobChanged(name),
          flush: (name) => this.runners.get(name)?.flush(),
        }),
    );
    this.stamp = new Watched(
      scope,
      (watcher) => this.readStamp(watcher),
      () => (this.forgottenUntil = this.stamp.value!.forgottenUntil),
    );
    this.heartbeat = new Heartbeat(scope, state, { onBeat: () => this.checkClock(), onRestored: rejoin });
    this.ready = this.joinAll();
    const waited = new Promise<void>((resolve) => scope.timers.at(scope.now() + LONGEST_MIRROR_WAIT, resolve));
    this.mirrorLane = new Lane(Promise.race([this.ready, waited]));
  }

  get isOldest(): boolean {
    return this.knownIds[0] === this.scope.instanceId;
  }

  private async joinAll(): Promise<void> {
    await Promise.all([this.nodes, ...this.handlerLists].map((list) => list.idle()));
    const runners = [...this.runners.values()];
    await Promise.all(runners.map(({ ready }) => ready));
    await Promise.all(runners.flatMap(({ incarnation }) => incarnation?.leader?.linked() ?? []));
  }

  onSessionEvent(event: SessionEvent): void {
    if (event === 'lease-lost') this.runs.abortAll('lease-lost');
    else if (event === 'lease-regained') this.cutOffUntil = this.scope.now();
    else if (event === 'disconnected') this.heartbeat.checkUponReturn();
    else if (event === 'withdrawn') {
      this.withdrawals++;
      this.updateStanding();
    }
  }

  drains(jobName: string): boolean {
    const { ownNode, stoppedLocally } = this.state;
    return this.stopping || ownNode.paused || ownNode.hasStopped(jobName) || stoppedLocally.has(jobName);
  }

  clockSuits(maxTimeDiffSeconds: number): boolean {
    return (
      Math.abs(this.skew) <=
      Math.min(SKEW_LIMIT, maxTimeDiffSeconds < 0 ? Infinity : maxTimeDiffSeconds * 1000 + CLOCK_NOISE)
    );
  }

  strategyNamed(name: string | undefined): JobShardingStrategy | undefined {
    return this.state.jobs.workload.strategies.get(name ?? '') ?? builtInStrategy(name, this.scope.random);
  }

  stopJobHere(jobName: string): void {
    const { scope } = this;
    this.logger.warn(`Job "${jobName}" is shut down on this instance, because its node under "instances" was deleted.`);
    this.state.ownNode.stopJob(jobName);
    changeNodeData(scope.session, scope.instanceId, (data) => withJobStopped(data, jobName, true)).catch((error) =>
      scope.reportFailure(error, jobName),
    );
    this.runners.get(jobName)?.update();
  }

  updateStanding(): void {
    for (const runner of this.runners.values()) runner.update();
  }

  /** Hands over idle shards and starts nothing more. */
  beginStop(): void {
    this.stopping = true;
    this.updateStanding();
  }

  async flush(): Promise<void> {
    await Promise.all([...this.runners.values()].map((runner) => runner.flush()));
  }

  /** The session is over, or about to be closed. */
  end(): void {
    this.scope.end();
    this.heartbeat.stop();
    for (const runner of this.runners.values()) runner.stop();
  }

  private async readNodes(watcher: Watcher): Promise<ReadonlyMap<string, ClusterNode>> {
    const { session, instanceId } = this.scope;
    for (;;) {
      const nodes = await readNodes(session, watcher);
      if (nodes.has(instanceId)) return nodes;
      const restored = await this.state.ownNode.restore(session, instanceId);
      const path = clusterPaths.node(instanceId);
      this.scope.report(
        'repaired',
        restored
          ? `${path} was garbled and has been rebuilt.`
          : `${path} was deleted. This instance aborts its runs and joins anew.`,
      );
      // Without the node, others take this session's claims for dead.
      if (!restored) {
        this.rejoin();
        return nodes;
      }
    }
  }

  private nodesChanged(): void {
    const { scope, state } = this;
    const nodes = this.nodes.value!;
    const gone = this.knownIds.filter((id) => !nodes.has(id));
    this.knownIds = [...nodes.keys()];
    if (this.isOldest) for (const member of gone) scope.events.emit({ type: 'left', member });
    state.ownNode.adopt(nodes.get(scope.instanceId)!.data);
    scope.clockOffset = state.clockOffset = agreedOffset(offsetsOf(nodes), state.clockOffset);
    this.checkClock();
    this.updateStanding();
    for (const name of state.jobs.byName.keys()) this.startRunner(name);
  }

  private checkClock(): void {
    const { scope } = this;
    if (!this.nodes.value) return;
    const skew = Math.round(scope.clock.now() - scope.session.serverTime() - scope.clockOffset);
    if (Math.abs(skew - this.skew) < CLOCK_NOISE) return;
    const limits = this.state.jobs.workload.jobs.map(({ settings }) => settings.maxTimeDiffSeconds);
    const refused = (): number => [-1, ...limits].filter((limit) => !this.clockSuits(limit)).length;
    const before = refused();
    this.skew = skew;
    if (refused() > before) {
      const scopeOfRefusal = this.clockSuits(-1)
        ? 'of jobs with a lower maxTimeDiffSeconds'
        : 'until that is corrected';
      scope.report(
        'clock-skew',
        `This instance's clock is ${Math.abs(skew) / 1000} s ${skew > 0 ? 'ahead of' : 'behind'} the cluster's. It takes no work ${scopeOfRefusal}.`,
      );
    }
    this.updateStanding();
  }

  private async readStamp(watcher: Watcher): Promise<Stamp> {
    const { scope, state } = this;
    const { stamp, fault } = await keepStamp(scope.session, state.stamp!, watcher);
    if (fault === 'newer') scope.report('newer-format', newerFormatMessage(clusterPaths.stamp));
    else if (fault) scope.report('repaired', `${clusterPaths.stamp} was deleted or garbled and has been rebuilt.`);
    return (state.stamp = stamp);
  }

  /** A job made at run time has come, gone, or come back. */
  private jobChanged(name: string): void {
    const runner = this.runners.get(name);
    if (this.state.jobs.byName.has(name)) return runner ? runner.update() : this.startRunner(name);
    runner?.stop();
    this.runners.delete(name);
    for (const list of this.handlerLists) list.claim(name);
  }

  private startRunner(name: string): void {
    if (!this.nodes.value || this.stopping || this.runners.has(name)) return;
    this.runners.set(name, new JobRunner(this, this.state.jobs.byName.get(name)!, !this.storedJobs.has(name)));
  }
}
