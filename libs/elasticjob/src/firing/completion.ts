import type { LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import type { FiringFacts } from '../listener/sharding-contexts.js';
import { removeNode } from '../registry/nodes.js';
import { peekRecord, type Slot } from '../shard/record.js';
import { type Pass, passOutcome } from '../shard/transitions.js';
import { allItems } from '../support/items.js';
import { informDependents } from './dependencies.js';
import { hookTimeout, runAfterHooks } from './hooks.js';
import { awaitsLayout, type Request, requestSlot } from './request.js';
import { itemsWithResult, markFiring, publishResult, readFiring, readResults } from './results.js';

/**
 * Sees one open firing through: waits for every shard, runs the after-hook, informs dependents, and takes it out of
 * the queue. Each step can be repeated by the next leader without harm. The layout stays until it is out of the queue.
 */
export class Completion {
  readonly loop: Loop;
  finished = false;
  private reportedLate = false;

  constructor(
    private readonly job: LiveJob,
    private readonly firingId: string,
    /** The request, or the fire time. */
    private readonly origin: Request | number,
  ) {
    this.loop = new Loop(job.host.scope, () => this.step(), job.name);
    this.loop.wake();
  }

  private async step(): Promise<void> {
    const { job, firingId, origin } = this;
    if (!(await job.catchUp()) || (typeof origin === 'object' && awaitsLayout(job.stored.plan, origin))) return;
    const { session } = job.host.scope;
    const { paths } = job.stored;
    const slot = this.slot();
    const items = (typeof origin === 'object' && origin.items) || allItems(slot.total);
    const [state, reported, queued] = await Promise.all([
      readFiring(session, paths, firingId),
      itemsWithResult(session, paths, firingId, this.loop.wake),
      session.exists(paths.queued(firingId)),
    ]);
    if (!queued) {
      this.finished = true;
      return;
    }
    if (!state?.complete) {
      for (const item of items) {
        if (!reported.has(item) && !(await this.standIn(slot, item))) return this.reportIfLate(queued.createdAt, item);
      }
      await this.conclude(slot, items);
    }
    this.finished = true;
    await removeNode(session, paths.queued(firingId));
  }

  private slot(): Slot {
    const { layout } = this.job.stored.plan;
    const { firingId, origin } = this;
    if (typeof origin === 'object') return requestSlot(origin, layout);
    return {
      firingId,
      scheduledTime: origin,
      dueAt: origin,
      source: 'NORMAL_TRIGGER',
      generation: layout.generation,
      total: layout.total,
    };
  }

  /** Publishes a result for a shard that never will. False while the shard still may. */
  private async standIn(slot: Slot, item: number): Promise<boolean> {
    const { scope } = this.job.host;
    const { plan, paths } = this.job.stored;
    let passed: Pass = { slot, status: 'skipped', reason: 'the job no longer has this shard' };
    if (item < slot.total) {
      if (typeof this.origin === 'object') return false;
      const record = await peekRecord(scope.session, paths.record(item), this.loop.wake);
      const last = record?.outcomes.at(-1);
      if (!record || record.served < this.origin || (record.unpublished && last?.firingId === this.firingId))
        return false;
      // The shard went past several fire times with one outcome.
      const covers = last && last.scheduledTime <= this.origin && this.origin <= (last.through ?? -Infinity);
      const status = covers && last.status === 'skipped' ? 'skipped' : 'missed';
      passed = { slot, status, reason: (covers && last.reason) || 'the shard went past it' };
    }
    const shard = { jobName: this.job.name, incarnation: plan.incarnation, item };
    await publishResult(
      scope.session,
      paths,
      passOutcome(passed, { shard, instanceId: scope.instanceId, now: scope.now() }),
    );
    return true;
  }

  private async conclude(firing: FiringFacts, items: readonly number[]): Promise<void> {
    const { job, firingId } = this;
    const { session } = job.host.scope;
    const { paths, plan } = job.stored;
    const hooked = (job.code.onceListeners?.length ?? 0) > 0;
    if (hooked || plan.dependents.length > 0) {
      const outcomes = await readResults(session, paths, firingId, items);
      // The two hooks come as a pair: a firing that no shard began has neither.
      if (hooked && (await session.exists(`${paths.firing(firingId)}/before`)))
        await runAfterHooks(job, firing, outcomes);
      await informDependents(job, firingId, firing.scheduledTime, outcomes);
    }
    await markFiring(session, paths, firingId, { complete: true });
  }

  private reportIfLate(queuedAt: number, item: number): void {
    const { scope } = this.job.host;
    const timeout = hookTimeout(this.job, 'completedTimeoutMilliseconds');
    if (timeout === undefined || this.reportedLate) return;
    const deadline = queuedAt + scope.clockOffset + timeout;
    if (scope.now() < deadline) return this.loop.wakeBy(deadline);
    this.reportedLate = true;
    this.job.report(
      'listener-failed',
      `The firing ${this.firingId} is not complete after ${timeout} ms. Its after-hook waits for shard ${item}.`,
    );
  }
}
