import { Leader, type LeaderTools } from '../cluster/leader.js';
import type { JobHost, JobMemory, LiveJob } from '../cluster/live-job.js';
import { Watched } from '../cluster/loop.js';
import type { PlanReading, StoredPlan } from '../cluster/plan-store.js';
import type { Pool } from '../execution/capacity.js';
import type { RunHandler } from '../execution/job-handler.js';
import { EMPTY_QUEUE, type Queue, readQueue } from '../firing/queue.js';
import type { ProblemKind } from '../listener/events.js';
import { ListenerService } from '../listener/listener-service.js';
import { readIfPresent } from '../registry/nodes.js';
import type { Watcher } from '../registry/registry.js';
import { ShardLoop } from '../shard/shard-loop.js';
import { sameJson } from '../support/same-json.js';
import { deferred, type Deferred } from '../support/waiting.js';
import type { JobCode } from './job-definition.js';

/** A job's code, and what this process remembers of it. */
export interface LocalJob {
  readonly name: string;
  readonly code: JobCode;
  readonly handler: RunHandler;
  readonly pool?: Pool;
  readonly memory: JobMemory;
  /** Set for a job that the application declares. */
  readonly declaration?: LeaderTools['declaration'];
  /** Set for a job made at run time. */
  readonly handlerName?: string;
}

/** This instance's standing in the job. */
export interface Standing {
  /** Whether it may start work. */
  readonly active: boolean;
  readonly draining: boolean;
  readonly leads: boolean;
}

/** What an incarnation has from its runner. */
export interface RunnerParts {
  readonly plan: Watched<PlanReading>;
  readonly memberIds: Watched<readonly string[]>;
  readonly leaderTools: LeaderTools;
  runLasts(item: number, since: number): void;
}

/** One incarnation of a job under one session: this instance's shards of it and, at times, its leader. */
export class JobIncarnation implements LiveJob {
  readonly name: string;
  readonly code: JobCode;
  readonly handler: RunHandler;
  readonly pool?: Pool;
  readonly memory: JobMemory;
  readonly shards = new Map<number, ShardLoop>();
  leader?: Leader;
  draining = false;
  gone = false;
  private owned: ReadonlySet<number> = new Set();
  private readonly listeners: ListenerService;
  private watchedQueue?: Watched<Queue>;
  private planRead?: Deferred;

  constructor(
    local: LocalJob,
    readonly host: JobHost,
    public stored: StoredPlan,
    private readonly runner: RunnerParts,
  ) {
    ({ name: this.name, code: this.code, handler: this.handler, pool: this.pool, memory: this.memory } = local);
    this.listeners = new ListenerService(this);
  }

  /** Watched from when a shard or the leader first asks, so that an instance with no part in the job reads nothing. */
  get queue(): Watched<Queue> {
    if (this.watchedQueue) return this.watchedQueue;
    const { scope } = this.host;
    this.watchedQueue = new Watched(
      scope,
      (watcher) => this.readQueue(watcher),
      () => this.queueChanged(),
      this.name,
    );
    if (this.gone) this.watchedQueue.stop();
    return this.watchedQueue;
  }

  /** The list of instances counts too: a Java instance in it forbids every claim. */
  get planIsFresh(): boolean {
    const { plan, memberIds } = this.runner;
    return plan.fresh && plan.value === this.stored && memberIds.fresh;
  }

  get ownedCount(): number {
    return this.owned.size;
  }

  async catchUp(): Promise<boolean> {
    while (!this.gone && !this.planIsFresh) await (this.planRead ??= deferred()).promise;
    return !this.gone;
  }

  owns(item: number): boolean {
    return this.owned.has(item);
  }

  runLasts(item: number, since: number): void {
    this.runner.runLasts(item, since);
  }

  report(kind: ProblemKind, message: string, item?: number): void {
    this.host.scope.report(kind, message, this.name, item);
  }

  /** Takes in a newer plan. `update` must follow. */
  adopt(stored: StoredPlan): void {
    const { nextLayout } = stored.plan;
    // The leader is about to wait on the records, so none may hold something that its assignee has not seen.
    if (nextLayout && nextLayout.generation !== this.stored.plan.nextLayout?.generation) this.rereadShards();
    this.stored = stored;
    this.resume();
  }

  /** Lets go on whatever waited for the plan or the list of instances to be read. */
  resume(): void {
    this.wakeShards();
    this.planRead?.resolve();
    this.planRead = undefined;
  }

  /** Called when the plan, the members or this instance's standing may have changed. */
  update({ active, draining, leads }: Standing): void {
    const { scope } = this.host;
    const items = (active && this.stored.plan.assignment[scope.instanceId]) || [];
    const reassigned = !sameJson(items, [...this.owned]);
    if (reassigned) {
      this.owned = new Set(items);
      for (const item of items)
        if (!this.shards.has(item)) this.shards.set(item, new ShardLoop(this, item, this.listeners));
      scope.events.emit({ type: 'assigned', jobName: this.name, items });
    }
    if (reassigned || draining !== this.draining) {
      this.draining = draining;
      this.wakeShards();
    }
    if (leads) (this.leader ??= new Leader(this, this.runner.leaderTools)).wake();
    else this.resign();
  }

  wakeShards(): void {
    for (const shard of this.shards.values()) shard.wake();
  }

  rereadShards(): void {
    for (const item of this.owned) this.shards.get(item)?.reread();
  }

  /** Resolves once this instance's outcomes are stored, and the firings that they complete are concluded. */
  async flush(): Promise<void> {
    await Promise.all([...this.shards.values()].map((shard) => shard.idle()));
    await this.leader?.flush();
  }

  stop(): void {
    this.gone = true;
    this.owned = new Set();
    this.watchedQueue?.stop();
    this.resign();
    for (const shard of this.shards.values()) shard.stop();
    this.planRead?.resolve();
  }

  private resign(): void {
    this.leader?.stop();
    this.leader = undefined;
  }

  private async readQueue(watcher: Watcher): Promise<Queue> {
    const { session } = this.host.scope;
    const { paths } = this.stored;
    const known = this.queue.value;
    const read = (): Promise<Queue> => readQueue(session, paths, known, watcher);
    // Most jobs are never triggered, and have no queue.
    return (known ?? EMPTY_QUEUE) === EMPTY_QUEUE
      ? ((await readIfPresent(session, paths.queue, watcher, read)) ?? EMPTY_QUEUE)
      : read();
  }

  private queueChanged(): void {
    if (this.queue.value?.requests.size) this.wakeShards();
    this.leader?.queueChanged();
  }
}
