import { Loop, Watched } from '../cluster/loop.js';
import { SETTLING_TIME } from '../cluster/membership.js';
import { clusterPaths } from '../cluster/paths.js';
import { readPlan } from '../cluster/plan-store.js';
import type { Scope } from '../cluster/scope.js';
import { createNode } from '../registry/nodes.js';
import type { Watcher } from '../registry/registry.js';
import type { HandlerDefinition } from './job-definition.js';
import type { LocalJob } from './job-incarnation.js';
import type { LocalJobs } from './local-jobs.js';

interface Listing {
  readonly names: ReadonlySet<string>;
  /** Tells the list from one that was deleted and made again. */
  readonly createdAt?: number;
}

/**
 * Follows which jobs were made at run time from one handler. These jobs are in no code, so a name that leaves the
 * list is let go only if its job was removed. Otherwise the list is damaged, and the name is put back.
 */
export class HandlerList {
  private readonly path: string;
  private readonly listing: Watched<Listing>;
  private readonly repair: Loop;
  private readonly missingSince = new Map<LocalJob, number>();

  constructor(
    private readonly scope: Scope,
    private readonly handler: HandlerDefinition,
    private readonly jobs: LocalJobs,
    private readonly runners: { changed(name: string): void; flush(name: string): Promise<void> | undefined },
  ) {
    this.path = clusterPaths.handler(handler.name);
    this.repair = new Loop(scope, () => this.settleMissing());
    this.listing = new Watched(
      scope,
      (watcher) => this.read(watcher),
      () => this.update(),
    );
  }

  idle(): Promise<void> {
    return this.listing.idle();
  }

  /** Takes a name that another handler has let go, if it is listed here. */
  claim(name: string): void {
    if (this.listing.value?.names.has(name)) this.update();
  }

  private update(): void {
    const listing = this.listing.value;
    if (!listing) return;
    for (const name of listing.names) {
      const job = this.jobs.byName.get(name) ?? this.jobs.add(name, this.handler);
      if (job.handlerName !== this.handler.name) continue;
      const isNews = job.memory.listCreatedAt !== listing.createdAt;
      job.memory.listCreatedAt = listing.createdAt;
      if (this.missingSince.delete(job) || isNews) this.runners.changed(name);
    }
    for (const job of this.jobs.byName.values()) {
      if (job.handlerName !== this.handler.name || listing.names.has(job.name)) continue;
      if (!this.missingSince.has(job)) this.missingSince.set(job, this.scope.now());
    }
    this.repair.wake();
  }

  private async read(watcher: Watcher): Promise<Listing> {
    const { session } = this.scope;
    const [names, stat] = await Promise.all([session.children(this.path, watcher), session.exists(this.path)]);
    return { names: new Set(names), createdAt: stat?.createdAt };
  }

  private async settleMissing(): Promise<void> {
    const { scope } = this;
    const restored = await Promise.all([...this.missingSince].map(([job, since]) => this.settle(job, since)));
    const count = restored.filter(Boolean).length;
    if (count > 0) scope.report('repaired', `${count} jobs were missing from ${this.path} and have been put back.`);
    if (this.listing.value?.createdAt === undefined) await createNode(scope.session, this.path);
  }

  /** True when the name was put back. */
  private async settle(job: LocalJob, since: number): Promise<boolean> {
    const { session } = this.scope;
    const [{ plan = job.memory.plan, stat }, list] = await Promise.all([
      readPlan(session, job.name),
      session.exists(this.path),
    ]);
    if (!this.missingSince.has(job)) return false;
    const wanted = plan?.removed === false && plan.handler === this.handler.name;
    if (wanted && this.scope.now() < since + SETTLING_TIME) {
      this.repair.wakeBy(since + SETTLING_TIME);
      return false;
    }
    // With its plan gone from a list that is intact, it was removed while this instance was not looking.
    if (wanted && (stat || list?.createdAt !== job.memory.listCreatedAt)) {
      return (await createNode(session, `${this.path}/${job.name}`)) === 'created';
    }
    this.letGo(job).catch((error) => this.scope.reportFailure(error, job.name));
    return false;
  }

  /** Not before its runs are over and recorded: under another handler the job would take their claims for dead. */
  private async letGo(job: LocalJob): Promise<void> {
    await Promise.all([this.runners.flush(job.name), ...job.memory.unwinding.values()]);
    if (this.scope.ended || !this.missingSince.delete(job)) return;
    this.jobs.byName.delete(job.name);
    this.runners.changed(job.name);
  }
}
