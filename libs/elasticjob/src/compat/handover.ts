/**
 * Passes a job between Java ElasticJob and this instance. The two never share one: Java honours no claim.
 *
 * To Java: from the moment that a Java instance is listed, nothing is claimed here. Java gets no shard while one of
 * ours holds the leader's node, and that is given up only when all of ours have left `instances`. Each leaves once
 * Java is sure to wait for its runs, or they are over.
 *
 * From Java: when its last instance and its last run are gone, one write takes in its config and pauses, and gives
 * it every fire time up to its leaving, since Java does not record which ones it served.
 */
import type { LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import { withConsequences } from '../cluster/plan-changes.js';
import { writePlan } from '../cluster/plan-store.js';
import { EARLY_TOLERANCE, EFFECT_DELAY, type Plan } from '../cluster/plan.js';
import type { Scope } from '../cluster/scope.js';
import { createNode, removeNode, removeTree } from '../registry/nodes.js';
import type { RegistryNode, Stat } from '../registry/registry.js';
import { allItems } from '../support/items.js';
import { sameJson } from '../support/same-json.js';
import { bridgeStateOf } from './bridge-state.js';
import { applyWhatFits } from './config-fields.js';
import { decodeConfig } from './config-node.js';
import { isJavaInstance, isNodeInstance, type JavaPaths } from './java-paths.js';
import { isItem, readJavaTree } from './java-tree.js';
import type { RunningMarks } from './running-marks.js';
import { takeIn } from './take-in.js';

export interface HandoverOwner {
  /** The job, while its plan and the list of its instances are fresh. */
  current(): LiveJob | undefined;
  memberIds(): readonly string[];
  standingChanged(): void;
}

/** `looking`: at boot, for traces of Java. `yielding`: claims nothing, but is still listed. */
export type Phase = 'looking' | 'running' | 'yielding' | 'standing-by';

/** What this instance knows of one period in which Java had the job. */
interface JavaSpell {
  /** The server's time of the newest node that Java is known to have written. */
  trace: number;
  leftAt?: number;
  takenIn?: boolean;
  saidStandingBy?: boolean;
  saidWaiting?: boolean;
}

type Traces = readonly [firstOwner?: RegistryNode, config?: Stat];

export class Handover {
  phase: Phase = 'looking';
  private readonly loop: Loop;
  private traces?: Traces;
  private spell?: JavaSpell;

  constructor(
    private readonly scope: Scope,
    jobName: string,
    private readonly paths: JavaPaths,
    private readonly marks: RunningMarks,
    private readonly owner: HandoverOwner,
  ) {
    this.loop = new Loop(scope, () => this.step(), jobName);
  }

  /** Called before any shard acts on a new list of instances. */
  update(): void {
    if (this.owner.memberIds().some(isJavaInstance)) {
      this.spell ??= { trace: 0 };
      this.spell.leftAt = undefined;
      if (this.phase === 'running') this.phase = 'yielding';
    } else if (this.spell) this.spell.leftAt ??= this.scope.now();
    if (this.phase !== 'running') this.loop.wake();
  }

  stop(): void {
    this.loop.stop();
  }

  private enter(phase: Phase): void {
    if (this.phase === phase) return;
    this.phase = phase;
    this.owner.standingChanged();
  }

  private async step(): Promise<void> {
    const plan = this.owner.current()?.stored.plan;
    if (!plan) return;
    this.traces ??= await this.readTraces(plan);
    const job = this.owner.current();
    if (!job || this.phase === 'running') return;
    if (!this.spell) {
      // Java may have come and gone while no instance of ours was there to see it.
      const [firstOwner, config] = this.traces;
      const { shown, javaSeen = 0 } = bridgeStateOf(job.stored.plan);
      const trace = Math.max(traceOf(firstOwner), shown ? 0 : (config?.createdAt ?? 0));
      if (trace <= javaSeen) return this.enter('running');
      this.spell = { trace, leftAt: this.scope.now() };
    }
    if (this.spell.leftAt === undefined) await this.standBy(job, this.spell);
    else await this.takeOver(job, this.spell, this.spell.leftAt);
  }

  /** Until the mirror has shown a job, its config can only be Java's, and without one Java has not been here. */
  private async readTraces(plan: Plan): Promise<Traces> {
    const { session } = this.scope;
    const { shown } = bridgeStateOf(plan);
    const config = shown ? undefined : await session.exists(this.paths.config);
    return shown || config ? [await session.get(this.paths.shard(0, 'instance')), config] : [];
  }

  private async standBy(job: LiveJob, spell: JavaSpell): Promise<void> {
    const { session } = this.scope;
    const javaIds = this.owner.memberIds().filter(isJavaInstance);
    if (!spell.saidStandingBy) {
      spell.saidStandingBy = true;
      job.host.logger.log(
        `Job "${job.name}" stands by while Java ElasticJob runs it (${javaIds.join(', ')}), and takes over when the last Java instance has left.`,
      );
    }
    const note = async (id: string): Promise<void> => {
      const stat = await session.exists(`${this.paths.instances}/${id}`);
      spell.trace = Math.max(spell.trace, stat?.createdAt ?? session.serverTime());
    };
    const [marked] = await Promise.all([this.marks.setJavaPresent(true), ...javaIds.map(note)]);
    if (this.phase === 'yielding' && !(await this.prepareToLeave(job, marked))) return;
    this.enter('standing-by');
    // Done now, the takeover usually has nothing to change, and so no change to wait for.
    if (spell.takenIn || this.owner.memberIds().some(isNodeInstance)) return;
    spell.takenIn = await this.takeInNodes((plan) => ({ ...plan, assignment: {} }));
  }

  /** False while Java would not wait for a run that is in progress here. */
  private async prepareToLeave(job: LiveJob, marked: boolean): Promise<boolean> {
    const { paths } = this;
    const { session } = this.scope;
    const runs = [...job.memory.unwinding];
    // Java would take the leaving of a running shard's owner for a crash, and fail it over. And an owner that is
    // still in its cache after it has resharded would cost that shard its first firing.
    const disown = async (item: number): Promise<void> => {
      const path = paths.shard(item, 'instance');
      if (isNodeInstance((await session.get(path))?.data ?? '')) await removeNode(session, path);
    };
    await Promise.all(allItems(job.stored.plan.layout.total).map(disown));
    const [configNode] = await Promise.all([
      session.get(paths.config),
      // Java's new leader does not reshard unless it is told to.
      createNode(session, paths.reshardingNecessary, '', { below: paths.root }),
    ]);
    const config = decodeConfig(configNode?.data);
    const unseen = runs.filter(([item]) => !(marked && config?.monitorExecution && item < config.shardingTotalCount));
    if (unseen.length > 0) void Promise.all(unseen.map(([, returned]) => returned)).then(this.loop.wake);
    return unseen.length === 0;
  }

  private async takeOver(job: LiveJob, spell: JavaSpell, leftAt: number): Promise<void> {
    const { scope } = this;
    const trace = Math.max(spell.trace, traceOf(await scope.session.get(this.paths.shard(0, 'instance'))));
    const isDone = (plan: Plan): boolean => trace <= (bridgeStateOf(plan).javaSeen ?? 0);
    if (!isDone(job.stored.plan)) {
      if (!(await this.clearRuns(job, spell, leftAt))) return;
      const written = await this.takeInNodes((plan, before) => {
        if (spell.leftAt !== leftAt || isDone(before)) return before;
        // Rules that change with this write apply a moment later. Until then the old ones must start nothing.
        const { periods, nextLayout } = withConsequences(job.name, plan);
        const unchanged = sameJson([periods, nextLayout], [before.periods, before.nextLayout]);
        const until = unchanged ? leftAt + EARLY_TOLERANCE : scope.now() + 2 * EFFECT_DELAY;
        const javaUntil = Math.max(until, plan.javaUntil ?? 0);
        return { ...plan, javaUntil, bridge: { ...plan.bridge, javaSeen: trace } };
      });
      if (written) this.loop.wake();
      return;
    }
    if (this.owner.current() !== job || spell.leftAt !== leftAt) return;
    job.host.logger.log(`Job "${job.name}" takes over from Java ElasticJob, with the stored config and pauses.`);
    this.spell = undefined;
    void this.marks.setJavaPresent(false);
    this.enter('running');
  }

  /** False while a run of Java's may be in progress. Then removes what would make Java repeat work if it came back. */
  private async clearRuns(job: LiveJob, spell: JavaSpell, leftAt: number): Promise<boolean> {
    const { scope, paths } = this;
    const { session } = scope;
    const [configNode, names = [], queued = []] = await Promise.all([
      session.get(paths.config),
      session.children(paths.sharding),
      session.children(paths.failoverQueue),
    ]);
    const items = names.filter(isItem).sort();
    const nodes = await Promise.all(items.map((item) => session.get(paths.shard(item, 'running'), this.loop.wake)));
    const running = items.filter((_, index) => isJavaInstance(nodes[index]?.data ?? ''));
    // With failover on, Java's mark outlives a crash. Without, it lasts as long as the run or its session.
    const patience = decodeConfig(configNode?.data)?.failover ? leftAt + session.timeoutMilliseconds : Infinity;
    if (running.length > 0 && scope.now() < patience) {
      if (!spell.saidWaiting)
        job.host.logger.log(`Job "${job.name}" waits for Java ElasticJob to finish shard ${running.join(', ')}.`);
      spell.saidWaiting = true;
      this.loop.wakeBy(patience);
      if (this.phase === 'looking') this.enter('standing-by');
      return false;
    }
    if (spell.leftAt !== leftAt || !this.owner.current()) return false;
    const interrupted = [...new Set([...running, ...queued])];
    if (interrupted.length > 0) {
      const shards = interrupted.join(', ');
      job.report('repaired', `Java ElasticJob left shard ${shards} unfinished. Trigger it if it must run again.`);
    }
    const leftovers = [
      ...running.map((item) => paths.shard(item, 'running')),
      ...queued.map((item) => `${paths.failoverQueue}/${item}`),
      ...items.flatMap((item) => [paths.shard(item, 'misfire'), paths.shard(item, 'failovering')]),
    ];
    await Promise.all(leftovers.map((path) => removeTree(session, path)));
    return true;
  }

  /** Writes Java's config and pauses into the plan, with a further change. False when it must be tried again. */
  private async takeInNodes(change: (plan: Plan, before: Plan) => Plan): Promise<boolean> {
    const { scope } = this;
    const tree = await readJavaTree(scope.session, this.paths);
    const job = this.owner.current();
    if (!job) return false;
    const { plan: before, stat } = job.stored;
    const { plan, seen, refusals } = takeIn(job.name, before, tree, scope.now(), applyWhatFits);
    const next = change({ ...plan, bridge: { javaSeen: bridgeStateOf(before).javaSeen, shown: seen } }, before);
    if (sameJson(next, before)) return true;
    if (!(await writePlan(scope, job.name, next, stat))) {
      this.loop.wake();
      return false;
    }
    for (const refusal of refusals) job.report('repaired', `A part of Java's config is left out. ${refusal}`);
    return true;
  }
}

/** When Java last gave out this shard, if it was the last to do so. */
function traceOf(owner: RegistryNode | undefined): number {
  return owner && isJavaInstance(owner.data) ? owner.stat.modifiedAt : 0;
}
