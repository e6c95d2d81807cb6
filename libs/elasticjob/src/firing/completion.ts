import type { LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import type { FiringFacts } from '../listener/sharding-contexts.js';
import { removeNode } from '../registry/nodes.js';
import { decode, newerFormatMessage } from '../registry/stored.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { outcomeSchema, peekRecord, type Slot } from '../shard/record.js';
import { type Pass, passOutcome } from '../shard/transitions.js';
import { allItems } from '../support/items.js';
import { informDependents } from './dependencies.js';
import { claimAfterHooks, hookTimeout } from './hooks.js';
import { awaitsLayout, type Request, requestSlot } from './request.js';
import { itemsWithResult, markFiring, publishResult, readFiring, readResults } from './results.js';
import { isPast, type ShardProgress } from './shard-progress.js';

/**
 * Sees one open firing through: waits for every shard, runs the after-hook, informs dependents, and takes it out of
 * the queue. Each step can be repeated by the next leader without harm. The layout stays until it is out of the queue.
 */
export class Completion {
  readonly loop: Loop;
  finished = false;
  private reportedLate = false;
  /** The items whose result has been seen. If one is missing later, it was deleted. */
  private readonly seen = new Set<number>();

  constructor(
    private readonly job: LiveJob,
    private readonly progress: ShardProgress,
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
    for (const item of reported) this.seen.add(item);
    if (!state?.complete) {
      for (const item of items) {
        if (!reported.has(item) && !(await this.standIn(slot, item))) return this.reportIfLate(queued.createdAt, item);
      }
      const outcomes = await readResults(session, paths, firingId, items);
      if (outcomes.length < items.length) return this.discardGarbled(items, outcomes);
      await this.conclude(slot, outcomes);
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
    const { paths } = this.job.stored;
    let passed: Pass = { slot, status: 'skipped', reason: 'the job no longer has this shard' };
    if (this.seen.has(item)) return this.restore(slot, item);
    if (item < slot.total) {
      if (typeof this.origin === 'object') return false;
      const record = await peekRecord(scope.session, paths.record(item));
      if (!isPast(record, this.origin)) {
        this.progress.whenPast(item, this.origin, this.loop.wake);
        return false;
      }
      const last = record.outcomes.at(-1);
      // The shard went past several fire times with one outcome.
      const covers = last && last.scheduledTime <= this.origin && this.origin <= (last.through ?? -Infinity);
      const status = covers && last.status === 'skipped' ? 'skipped' : 'missed';
      passed = { slot, status, reason: (covers && last.reason) || 'the shard went past it' };
    }
    await publishResult(scope.session, paths, this.outcomeOf(passed, item));
    return true;
  }

  private outcomeOf(passed: Pass, item: number): ShardOutcome {
    const { name: jobName, stored, host } = this.job;
    const shard = { jobName, incarnation: stored.plan.incarnation, item };
    return passOutcome(passed, { shard, instanceId: host.scope.instanceId, now: host.scope.now() });
  }

  private async discardGarbled(items: readonly number[], readable: readonly ShardOutcome[]): Promise<void> {
    const sound = new Set(readable.map(({ shardingItem }) => shardingItem));
    const { session } = this.job.host.scope;
    for (const item of items.filter((candidate) => !sound.has(candidate))) {
      const path = this.job.stored.paths.result(this.firingId, item);
      if (decode(outcomeSchema, (await session.get(path))?.data ?? '') === 'newer')
        return this.job.report('newer-format', newerFormatMessage(path));
      await removeNode(session, path);
    }
    this.loop.wake();
  }

  /** Publishes a damaged result again, from the shard's record if that still has it. */
  private async restore(slot: Slot, item: number): Promise<true> {
    const { session } = this.job.host.scope;
    const { paths } = this.job.stored;
    const known = (await peekRecord(session, paths.record(item)))?.outcomes.findLast(
      ({ firingId }) => firingId === this.firingId,
    );
    const unknown = this.outcomeOf({ slot, status: 'missed', reason: 'its result was deleted or garbled' }, item);
    if (await publishResult(session, paths, known ?? { ...unknown, status: 'lost' })) {
      this.job.report(
        'repaired',
        `${paths.result(this.firingId, item)} was deleted or garbled and has been rebuilt.`,
        item,
      );
    }
    return true;
  }

  private async conclude(firing: FiringFacts, outcomes: readonly ShardOutcome[]): Promise<void> {
    const { job, firingId, origin } = this;
    const { session } = job.host.scope;
    const { paths } = job.stored;
    // The two hooks come as a pair: a firing that no shard began has neither.
    if (job.code.onceListeners?.length && (await session.exists(`${paths.firing(firingId)}/before`)))
      await (
        await claimAfterHooks(job, firing, outcomes)
      ).over;
    await informDependents(job, firing, (typeof origin === 'object' && origin.via) || [], outcomes);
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
