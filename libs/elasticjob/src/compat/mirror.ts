/**
 * The leader's copy of the plan in Java's nodes, for Java's tools, and the way back for what those tools change.
 *
 * The plan is the truth. It notes what the nodes held and, before any is written, what they are about to hold. So
 * whichever leader looks next can tell an operator's edit from a copy that is merely behind.
 */
import { differingFields } from '../cluster/declaration.js';
import type { LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import { writePlan } from '../cluster/plan-store.js';
import type { Plan } from '../cluster/plan.js';
import type { Scope } from '../cluster/scope.js';
import { createNode, removeNode, removeTree, trySet } from '../registry/nodes.js';
import type { CreateMode, RegistryNode } from '../registry/registry.js';
import { sameJson } from '../support/same-json.js';
import { bridgeStateOf, disables, type Picture, wantedConfig, wantedPicture } from './bridge-state.js';
import { applyConfig } from './config-fields.js';
import { encodeConfig, type JavaConfig } from './config-node.js';
import {
  DISABLED,
  ENABLED,
  isNodeInstance,
  JAVA_START_TIME,
  JAVA_TOOLS,
  type JavaPaths,
  serverOf,
} from './java-paths.js';
import { type JavaTree, readJavaTree } from './java-tree.js';
import type { Lane } from './lane.js';
import { NodeCache } from './node-cache.js';
import { takeIn } from './take-in.js';

/** Lets claims go first, and lets a tool finish an operation that takes several writes. */
const DELAY = 200;

export interface MirrorSource {
  /** The job, while this instance leads it, Java is away, and all that is known of it is fresh. */
  leading(): LiveJob | undefined;
  memberIds(): readonly string[];
}

export class Mirror {
  private readonly loop: Loop;
  private readonly cache: NodeCache;
  private readonly writes: Promise<unknown>[] = [];
  private hasTurn = false;

  constructor(
    private readonly scope: Scope,
    private readonly jobName: string,
    private readonly paths: JavaPaths,
    private readonly lane: Lane,
    private readonly source: MirrorSource,
  ) {
    this.loop = new Loop(scope, () => this.step(), jobName);
    this.cache = new NodeCache(
      scope.session,
      lane,
      () => this.soon(),
      (path) => this.probablyExists(path),
    );
  }

  soon(): void {
    if (this.hasTurn || !this.source.leading()) return;
    this.hasTurn = true;
    this.loop.wakeBy(this.lane.turnFrom(this.scope.now() + DELAY));
  }

  idle(): Promise<void> {
    return this.loop.idle();
  }

  stop(): void {
    this.loop.stop();
    this.cache.stop();
  }

  private async step(): Promise<void> {
    const { scope, jobName, cache } = this;
    this.hasTurn = false;
    if (!this.source.leading()) return;
    const { changes } = cache;
    const [tree, leader] = await Promise.all([readJavaTree(cache, this.paths), cache.get(this.paths.leader)]);
    const job = this.source.leading();
    if (!job || cache.changes !== changes) return;
    cache.forgetOutdated();

    const { stored } = job;
    const servers = new Set(this.source.memberIds().filter(isNodeInstance).map(serverOf));
    const taken = takeIn(jobName, stored.plan, tree, scope.now(), applyConfig);
    const plan = withoutRemovedServers(taken.plan, tree, servers);
    const config = wantedConfig(jobName, plan, scope.now());
    const wanted = wantedPicture(plan, config);
    const pictures = shows(tree, taken.seen, wanted) ? { shown: wanted } : { shown: taken.seen, pending: wanted };
    const next = { ...plan, bridge: { javaSeen: bridgeStateOf(plan).javaSeen, ...pictures } };
    if (!sameJson(next, stored.plan)) {
      if (!(await this.lane.run(() => writePlan(scope, jobName, next, stored.stat)))) return this.soon();
      this.announce(job, stored.plan, plan, taken.refusals);
      // The nodes follow at once if nothing else has changed.
      if (await job.catchUp()) this.loop.wake();
      return;
    }

    // Sent first, which spares each node below them a refused create.
    if (!tree.configNode) for (const folder of this.paths.folders) this.put(folder, undefined, '');
    this.showLeader(leader);
    this.showConfig(job, tree, config);
    this.showServers(plan, tree, wanted, servers);
    this.showShards(plan, tree, wanted);
    await Promise.all(this.writes.splice(0));
  }

  private probablyExists(path: string): boolean {
    const shown = this.source.leading()?.stored.plan.bridge?.shown !== undefined;
    return shown && path !== this.paths.leader && !path.endsWith('/disabled');
  }

  private announce(job: LiveJob, before: Plan, after: Plan, refusals: readonly string[]): void {
    for (const refusal of refusals) job.report('repaired', `An edit of ${this.paths.config} is undone. ${refusal}`);
    const audit = (operation: string, detail?: object): void =>
      this.scope.events.emit({
        type: 'operation',
        operation,
        actor: JAVA_TOOLS,
        jobName: job.name,
        detail: detail && JSON.stringify(detail),
      });
    if (before.revision !== after.revision)
      audit('update', { fields: differingFields(before.settings, after.settings) });
    if (before.paused !== after.paused) audit(after.paused ? 'pause' : 'resume');
    for (const key of ['pausedItems', 'disabledServers'] as const)
      if (!sameJson(before[key], after[key])) audit('update', { [key]: after[key] });
  }

  private showLeader(node: RegistryNode | undefined): void {
    const { leader } = this.paths;
    if (!node || node.stat.owned) this.put(leader, node, this.scope.instanceId, 'membership');
    // The last leader removes its own node, and a starting Java instance is elected before it shows itself.
    else if (this.isOld(node)) this.write(() => removeNode(this.scope.session, leader));
  }

  private showConfig(job: LiveJob, { configNode, config }: JavaTree, wanted: JavaConfig): void {
    if (sameJson(config, wanted)) return;
    if (configNode && !config) job.report('repaired', `${this.paths.config} was garbled and has been rebuilt.`);
    this.put(this.paths.config, configNode, encodeConfig(wanted, configNode?.data));
  }

  private showServers(plan: Plan, tree: JavaTree, wanted: Picture, live: ReadonlySet<string>): void {
    for (const ip of new Set([...live, ...tree.servers.keys()])) {
      const [path, node] = [this.paths.server(ip), tree.servers.get(ip)];
      const kept = live.has(ip) || plan.disabledServers.includes(ip) || !this.isOld(node!);
      if (kept) this.put(path, node, disables(wanted, ip) ? DISABLED : ENABLED);
      else this.write(() => removeTree(this.scope.session, path));
    }
  }

  private showShards({ layout, assignment }: Plan, { shards, strays }: JavaTree, wanted: Picture): void {
    const { paths } = this;
    const { session } = this.scope;
    if (layout.total === 0) return;
    const owners = new Map(Object.entries(assignment).flatMap(([id, items]) => items.map((item) => [item, id])));
    const paused = new Set(wanted.pausedItems);
    for (let item = 0; item < layout.total; item++) {
      const [shard, owner] = [shards.get(item), owners.get(item)];
      if (!shard) this.put(paths.shard(item), undefined, '');
      if (owner !== undefined) this.put(paths.shard(item, 'instance'), shard?.owner, owner);
      else if (shard?.owner) this.write(() => removeNode(session, paths.shard(item, 'instance')));
      if (paused.has(item) === (shard?.disabled ?? false)) continue;
      if (paused.has(item)) this.put(paths.shard(item, 'disabled'), undefined, '');
      else this.write(() => removeTree(session, paths.shard(item, 'disabled')));
    }
    for (const name of [...strays, ...[...shards.keys()].filter((item) => item >= layout.total)])
      this.write(() => removeTree(session, paths.shard(name)));
  }

  /** Whether the node cannot be that of a Java instance that is still starting. If it can, it is looked at again. */
  private isOld({ stat }: RegistryNode): boolean {
    const left = stat.modifiedAt + JAVA_START_TIME - this.scope.session.serverTime();
    if (left > 0) this.loop.wakeBy(this.scope.now() + Math.ceil(left));
    return left <= 0;
  }

  /** Checked against the version that was read, so that an edit made since is taken in and not overwritten. */
  private put(path: string, node: RegistryNode | undefined, data: string, mode?: CreateMode): void {
    const { session } = this.scope;
    if (!node) this.write(() => createNode(session, path, data, { mode, below: this.paths.root }));
    else if (node.data !== data)
      this.write(async () => (await trySet(session, path, data, node.stat.version)) || this.soon());
  }

  /** Dropped if, when its turn comes, this instance may not write. Whatever changed that wakes the mirror again. */
  private write(request: () => Promise<unknown>): void {
    this.writes.push(this.lane.run(async () => this.source.leading() && request()));
  }
}

/** Whether no node that says anything contradicts the picture. */
function shows(tree: JavaTree, seen: Picture, wanted: Picture): boolean {
  return (
    (!tree.config || sameJson(seen.config, wanted.config)) &&
    sameJson(seen.pausedItems, wanted.pausedItems) &&
    [...tree.servers].every(([ip, { data }]) => (data === DISABLED) === disables(wanted, ip))
  );
}

/** A disabled server that has no instance is remembered for as long as its node is there. */
function withoutRemovedServers(plan: Plan, { servers }: JavaTree, live: ReadonlySet<string>): Plan {
  return { ...plan, disabledServers: plan.disabledServers.filter((ip) => live.has(ip) || servers.has(ip)) };
}
