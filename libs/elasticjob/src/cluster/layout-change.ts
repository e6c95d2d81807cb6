/**
 * The leader's part in a change of shard count or item parameters.
 *
 * The plan announces the next layout with a time. From then on shards start only what lies before that time. The
 * leader opens the layout once all of that is done, which it reads from the records and the queue alone, so a
 * successor can take over at any step. If a run holds the change up past its deadline, the change steps back, the
 * job goes on as it was, and the change is announced again when that run is over.
 */
import { readQueue } from '../firing/queue.js';
import { awaitsLayout } from '../firing/request.js';
import { createNode } from '../registry/nodes.js';
import { BLANK_RECORD, cursorOf, isScheduled, peekRecord, type ShardRecord } from '../shard/record.js';
import { allItems } from '../support/items.js';
import type { LiveJob } from './live-job.js';
import type { Loop } from './loop.js';
import { jobPaths } from './paths.js';
import type { StoredPlan } from './plan-store.js';
import { EFFECT_DELAY, type Layout, type Plan } from './plan.js';

export class LayoutChange {
  /** The shards found done with everything before `boundary`, which need no more watching. */
  private done = { boundary: NaN, items: new Set<number>() };

  constructor(
    private readonly job: LiveJob,
    private readonly loop: Loop,
  ) {}

  /** The plan after the next step. If there is none to take yet, the loop is woken when there may be. */
  async advance(stored: StoredPlan): Promise<Plan> {
    const { plan } = stored;
    const { scope } = this.job.host;
    const { nextLayout, postponedAt } = plan;
    if (!nextLayout) {
      const clear = postponedAt !== undefined && (await this.blocker(stored, postponedAt)) === undefined;
      return clear ? { ...plan, postponedAt: undefined } : plan;
    }
    if (plan.layout.total === 0) return this.open(stored, nextLayout, []);

    // By then every request that belongs to the old layout has been stored.
    const earliest = nextLayout.from + EFFECT_DELAY;
    if (scope.now() < earliest) {
      this.loop.wakeBy(earliest);
      return plan;
    }
    let blocker = await this.blocker(stored, nextLayout.from);
    if (blocker === undefined) {
      const records = await this.readRecords(stored, allItems(plan.layout.total));
      // Only a clock that stepped can get a shard past the boundary. The others must then follow it.
      if (records.some((record) => record && record.served >= nextLayout.from))
        return { ...plan, nextLayout: undefined };
      const busy = records.findIndex((record) => !record || record.run || record.unpublished);
      if (busy < 0) return this.open(stored, nextLayout, records);
      blocker = `shard ${busy}`;
    }
    const deadline = nextLayout.from + plan.settings.layoutChangeTimeoutMilliseconds;
    if (scope.now() < deadline) {
      this.loop.wakeBy(deadline);
      return plan;
    }
    this.job.report(
      'layout-postponed',
      `The change to ${nextLayout.total} shards waits for ${blocker}. Until that is done the job goes on with ${plan.layout.total}.`,
    );
    return { ...plan, nextLayout: undefined, postponedAt: nextLayout.from };
  }

  /** What has yet to finish of the work from before `boundary`. */
  private async blocker(stored: StoredPlan, boundary: number): Promise<string | undefined> {
    const { plan, timeline, paths } = stored;
    const { session } = this.job.host.scope;
    if (this.done.boundary !== boundary) this.done = { boundary, items: new Set() };
    const unsure = allItems(plan.layout.total).filter((item) => !this.done.items.has(item));
    const records = await this.readRecords(stored, unsure);
    records.forEach((record, index) => {
      if (!record || record.unpublished) return;
      const { run } = record;
      const old = run && (isScheduled(run.slot) ? run.slot.scheduledTime : run.slot.dueAt) < boundary;
      const next = timeline.next(cursorOf(record, plan.layout), record.restedAt) ?? Infinity;
      if (!old && next >= boundary) this.done.items.add(unsure[index]!);
    });
    const item = unsure.find((candidate) => !this.done.items.has(candidate));
    if (item !== undefined) return `shard ${item}`;

    // Read after the records, so that it shows every firing that those shards opened.
    const { requests, scheduled } = await readQueue(session, paths, this.job.queue.value, this.loop.wake);
    const request = [...requests.values()].find((queued) => queued.time < boundary && !awaitsLayout(plan, queued));
    const firingId = request?.id ?? [...scheduled].find(([, time]) => time < boundary)?.[0];
    return firingId && `the firing ${firingId}`;
  }

  private readRecords({ paths }: StoredPlan, items: readonly number[]): Promise<(ShardRecord | undefined)[]> {
    return Promise.all(
      items.map((item) => peekRecord(this.job.host.scope.session, paths.record(item), this.loop.wake)),
    );
  }

  /** Records come before the plan that needs them, so a record that is missing later has been damaged. */
  private async open(
    { plan, paths }: StoredPlan,
    layout: Layout,
    old: readonly (ShardRecord | undefined)[],
  ): Promise<Plan> {
    const { session } = this.job.host.scope;
    const options = { below: jobPaths.root(this.job.name) };
    const blank = JSON.stringify(BLANK_RECORD);
    const parents = old.length > 0 ? [] : [paths.root, paths.records];
    const added = allItems(layout.total).slice(old.length);
    await Promise.all([
      ...parents.map((path) => createNode(session, path, '', options)),
      ...added.map((item) => createNode(session, paths.record(item), blank, options)),
    ]);
    const tokenFloor = old.reduce((highest, record) => Math.max(highest, record?.token ?? 0), plan.layout.tokenFloor);
    return { ...plan, layout: { ...layout, tokenFloor }, nextLayout: undefined };
  }
}
