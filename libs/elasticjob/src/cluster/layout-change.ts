/**
 * The leader's part in a change of shard count or item parameters.
 *
 * The plan announces the next layout, and shards start nothing from its `from` on. The leader moves that boundary to
 * just after the last fire time that any shard has begun, so a backlog runs under the new layout. When everything
 * before it is done, the leader rewrites each record, which fails any write that was decided under an older plan,
 * and opens the layout. It goes by the records and the queue alone, so a successor can take over at any step.
 *
 * If a run holds the change up past its deadline, the change steps back, the job goes on as it was, and the change
 * is announced again when that run is over.
 */
import { readQueue } from '../firing/queue.js';
import { awaitsLayout } from '../firing/request.js';
import { createNode } from '../registry/nodes.js';
import { BLANK_RECORD, cursorOf, fenceRecord, isScheduled, peekRecord, type ShardRecord } from '../shard/record.js';
import { allItems } from '../support/items.js';
import type { LiveJob } from './live-job.js';
import type { Loop } from './loop.js';
import { jobPaths } from './paths.js';
import type { StoredPlan } from './plan-store.js';
import { announcementOf, EFFECT_DELAY, type Layout, type Plan } from './plan.js';

type Records = readonly (ShardRecord | undefined)[];

/** The first time after all that these shards have begun. */
function reachedBy(records: Records, layout: Layout): number {
  const begun = (record: ShardRecord): number =>
    record.run && isScheduled(record.run.slot) ? record.run.slot.scheduledTime : record.served;
  return records.reduce((reached, record) => Math.max(reached, record ? begun(record) + 1 : 0), layout.from);
}

export class LayoutChange {
  /** The shards found done with everything before a boundary, which need no more watching. */
  private done = { boundary: '', items: new Set<number>() };

  constructor(
    private readonly job: LiveJob,
    private readonly loop: Loop,
  ) {}

  /** The plan after the next step. If there is none to take yet, the loop is woken when there may be. */
  async advance(stored: StoredPlan): Promise<Plan> {
    const { plan, paths } = stored;
    const { scope } = this.job.host;
    const { nextLayout, postponedAt } = plan;
    if (!nextLayout) {
      const clear = postponedAt !== undefined && (await this.blocker(stored, postponedAt, postponedAt)) === undefined;
      return clear ? { ...plan, postponedAt: undefined } : plan;
    }
    if (plan.layout.total === 0) return this.open(stored, nextLayout, []);

    const announcedAt = announcementOf(nextLayout);
    // By then every request that belongs to the old layout has been stored.
    const earliest = announcedAt + EFFECT_DELAY;
    if (scope.now() < earliest) {
      this.loop.wakeBy(earliest);
      return plan;
    }
    const items = allItems(plan.layout.total);
    const endingAfter = (records: Records): Plan => ({
      ...plan,
      nextLayout: { ...nextLayout, announcedAt, from: reachedBy(records, plan.layout) },
    });
    if (nextLayout.announcedAt === undefined) return endingAfter(await this.readRecords(stored, items));

    const blocker = await this.blocker(stored, nextLayout.from, announcedAt);
    if (blocker !== undefined) return this.waitOrPostpone(plan, nextLayout, blocker);
    const idle = (record: ShardRecord): boolean => !record.run && !record.unpublished;
    const records = await Promise.all(items.map((item) => fenceRecord(scope.session, paths.record(item), idle)));
    // A shard began a later firing before it learnt of the boundary. The others must follow it.
    if (reachedBy(records, plan.layout) > nextLayout.from) return endingAfter(records);
    if (records.every((record) => record && idle(record))) return this.open(stored, nextLayout, records);
    const busy = items.filter((item) => !records[item] || !idle(records[item]));
    const again = await this.readRecords(stored, busy);
    if (again.every((record) => record && idle(record))) this.loop.wake();
    return this.waitOrPostpone(plan, nextLayout, `shard ${busy[0]}`);
  }

  private waitOrPostpone(plan: Plan, nextLayout: Layout, blocker: string): Plan {
    const { postponements = 0, settings, layout } = plan;
    const announcedAt = announcementOf(nextLayout);
    const deadline = announcedAt + settings.layoutChangeTimeoutMilliseconds * 2 ** postponements;
    if (this.job.host.scope.now() < deadline) {
      this.loop.wakeBy(deadline);
      return plan;
    }
    this.job.report(
      'layout-postponed',
      `The change to ${nextLayout.total} shards waits for ${blocker}. Until that is done the job goes on with ${layout.total}.`,
    );
    return { ...plan, nextLayout: undefined, postponedAt: announcedAt, postponements: postponements + 1 };
  }

  /** What has yet to finish of the fire times and the requests from before these times. */
  private async blocker(stored: StoredPlan, fireTimesEnd: number, requestsEnd: number): Promise<string | undefined> {
    const { plan, timeline, paths } = stored;
    const { session } = this.job.host.scope;
    const boundary = `${fireTimesEnd} ${requestsEnd}`;
    if (this.done.boundary !== boundary) this.done = { boundary, items: new Set() };
    const unsure = allItems(plan.layout.total).filter((item) => !this.done.items.has(item));
    const records = await this.readRecords(stored, unsure);
    records.forEach((record, index) => {
      if (!record || record.unpublished) return;
      const slot = record.run?.slot;
      const busy = slot && (isScheduled(slot) ? slot.scheduledTime < fireTimesEnd : slot.dueAt < requestsEnd);
      const next = timeline.next(cursorOf(record, plan.layout), record.restedAt) ?? Infinity;
      if (!busy && next >= fireTimesEnd) this.done.items.add(unsure[index]!);
    });
    const item = unsure.find((candidate) => !this.done.items.has(candidate));
    if (item !== undefined) return `shard ${item}`;

    // Read after the records, so that it shows every firing that those shards opened.
    const { requests, scheduled } = await readQueue(session, paths, this.job.queue.value, this.loop.wake);
    const request = [...requests.values()].find((queued) => queued.time < requestsEnd && !awaitsLayout(plan, queued));
    const firingId = request?.id ?? [...scheduled].find(([, time]) => time < fireTimesEnd)?.[0];
    return firingId && `the firing ${firingId}`;
  }

  private readRecords({ paths }: StoredPlan, items: readonly number[]): Promise<Records> {
    return Promise.all(
      items.map((item) => peekRecord(this.job.host.scope.session, paths.record(item), this.loop.wake)),
    );
  }

  /** Records come before the plan that needs them, so a record that is missing later has been damaged. */
  private async open({ plan, paths }: StoredPlan, layout: Layout, old: Records): Promise<Plan> {
    const { session } = this.job.host.scope;
    const options = { below: jobPaths.root(this.job.name) };
    const blank = JSON.stringify(BLANK_RECORD);
    const parents = old.length > 0 ? [] : [paths.root, paths.records];
    const added = allItems(layout.total).slice(old.length);
    await Promise.all([
      ...parents.map((path) => createNode(session, path, '', options)),
      ...added.map((item) => createNode(session, paths.record(item), blank, options)),
    ]);
    // Nobody reads a retired record again, and its last owner may die before history has its outcomes.
    const retired = old.slice(layout.total).flatMap((record) => record?.outcomes ?? []);
    this.job.host.journal?.recover(retired);
    if (retired.length > 0) await this.job.host.journal?.flush();
    const tokenFloor = old.reduce((highest, record) => Math.max(highest, record?.token ?? 0), plan.layout.tokenFloor);
    return { ...plan, layout: { ...layout, tokenFloor, announcedAt: undefined }, nextLayout: undefined };
  }
}
