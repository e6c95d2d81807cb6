// What an unclaimed shard does next, as a pure function of a snapshot and a time.
import type { Plan } from '../cluster/plan.js';
import type { FireTimes, Timeline } from '../cluster/timeline.js';
import { type Request, requestSlot, scheduledFiringId } from '../firing/request.js';
import { cursorOf, isScheduled, type Run, type ShardRecord, type Slot } from './record.js';
import { CANCEL_REASONS, type Pass } from './transitions.js';

export interface Snapshot {
  readonly plan: Plan;
  readonly timeline: Timeline;
  readonly record: ShardRecord;
  readonly item: number;
  readonly instanceId: string;
  readonly now: number;
  /** The oldest request that this shard has not served. */
  readonly request?: Request & { readonly cancelled: boolean };
  readonly keepsSchedule: boolean;
  /** A fire time that a handover delays by up to this much is late, not misfired. */
  readonly lateness: number;
  /** Until this time this instance could start nothing. */
  readonly cutOffUntil: number;
  /** The registry was restored: what was due up to this time may have run already. */
  readonly forgottenUntil: number;
}

export type Decision =
  | { readonly action: 'wait'; readonly until?: number }
  | { readonly action: 'start'; readonly slot: Slot }
  | ({ readonly action: 'pass' } & Pass);

const RESTORED = 'the registry was restored from a backup, so it may have run';
const MEMBER_LEFT = 'its instance left';

export function decide(snapshot: Snapshot): Decision {
  const { record, request } = snapshot;
  if (record.run) return decideNextAttempt(snapshot, record.run);
  const scheduled = decideScheduled(snapshot);
  if (!request) return scheduled;
  return scheduled.action === 'wait' || goesFirst(snapshot, request, scheduled.slot)
    ? decideRequest(snapshot, request)
    : scheduled;
}

/** Fire times go before requests. But a shard that is never idle would starve them, so then the two take turns. */
function goesFirst(snapshot: Snapshot, request: Request, scheduled: Slot): boolean {
  const { plan, record } = snapshot;
  const last = record.outcomes.at(-1);
  if (last?.source === 'MANUAL' || last?.source === 'DEPENDENCY') return false;
  return (
    scheduled.source === 'MISFIRE' ||
    (plan.settings.misfire === 'replace' && last?.status === 'cancelled') ||
    (record.waitedUntil !== undefined && request.time < scheduled.dueAt) ||
    isBacklog(snapshot, request.time)
  );
}

export function isCancelled(plan: Plan, slot: Slot, item: number): boolean {
  return plan.cancellations.some(({ firingId, items }) => firingId === slot.firingId && items.includes(item));
}

/** When `misfire: 'replace'` ends this run, if it does. */
export function replacedAt(
  { plan, timeline, item, keepsSchedule }: Pick<Snapshot, 'plan' | 'timeline' | 'item' | 'keepsSchedule'>,
  run: Run,
): number | undefined {
  if (plan.settings.misfire !== 'replace' || !keepsSchedule) return undefined;
  const { delay } = timeline.periodAt(run.startedAt);
  const first = timeline.next(run.startedAt - delay);
  if (first === undefined) return undefined;
  // A fire time that is skipped replaces nothing.
  const paused = (time: number): boolean => timeline.pauseAt(time + delay, item) !== undefined;
  const time = paused(first) ? timeline.next(timeline.span(first, Infinity, paused).last) : first;
  return time === undefined || paused(time) ? undefined : time + delay;
}

/** Whether the first claim of a slot, made under an older plan, is one that this plan would make too. */
export function stillStands(
  { plan, timeline, record, item }: Pick<Snapshot, 'plan' | 'timeline' | 'record' | 'item'>,
  slot: Slot,
): boolean {
  if (plan.removed || slot.generation !== plan.layout.generation) return false;
  if (!isScheduled(slot)) return true;
  const time = slot.scheduledTime;
  return (
    time > (plan.javaUntil ?? -Infinity) &&
    time < (plan.nextLayout?.from ?? Infinity) &&
    timeline.next(cursorOf(record, plan.layout), record.restedAt) === time &&
    timeline.pauseAt(timeline.dueAt(time), item) === undefined &&
    timeline.periodAt(time).awaited === (slot.awaited ?? false)
  );
}

function decideNextAttempt(snapshot: Snapshot, run: Run): Decision {
  const { plan, item, now } = snapshot;
  const { slot, notBefore = now } = run;
  const end = (status: Pass['status'], reason: string): Decision => ({ action: 'pass', slot, status, reason });
  const replaced = replacedAt(snapshot, run) ?? Infinity;
  if (isCancelled(plan, slot, item)) return end('cancelled', CANCEL_REASONS.cancelled);
  if (replaced <= now) return end('cancelled', CANCEL_REASONS.replaced);
  if (run.startedAt <= snapshot.forgottenUntil) return end('skipped', RESTORED);
  if (isForAnother(snapshot)) return end('skipped', MEMBER_LEFT);

  // An instance can claim under a plan that is out of date, and die before it finds out and withdraws the claim.
  if (run.attempt === 1 && run.takenFrom !== undefined && run.checkpoint === undefined && isScheduled(slot)) {
    const { timeline } = snapshot;
    const time = slot.scheduledTime;
    const pause = timeline.pauseAt(slot.dueAt, item);
    if (pause) return end('skipped', pause);
    if (!timeline.periodAt(time).fixedDelayMilliseconds && timeline.next(time - 1) !== time)
      return end('skipped', 'the schedule changed');
  }
  return notBefore <= now ? { action: 'start', slot } : { action: 'wait', until: Math.min(notBefore, replaced) };
}

function isForAnother({ plan, item, instanceId }: Snapshot): boolean {
  return plan.layout.members !== undefined && plan.layout.members[item] !== instanceId;
}

function decideRequest(snapshot: Snapshot, request: NonNullable<Snapshot['request']>): Decision {
  const { plan, item } = snapshot;
  const slot = requestSlot(request, plan.layout);
  const skip = (reason: string): Decision => ({ action: 'pass', slot, status: 'skipped', reason });
  if (request.cancelled) return { action: 'pass', slot, status: 'cancelled', reason: CANCEL_REASONS.cancelled };
  if (request.skip !== undefined) return skip(request.skip);
  if (request.time <= snapshot.forgottenUntil) return skip(RESTORED);
  if (isForAnother(snapshot)) return skip(MEMBER_LEFT);
  if (!request.items && plan.pausedItems.includes(item)) return skip('paused');
  return { action: 'start', slot };
}

/** Whether something has been due for long, though it may not count as misfired. */
function isBacklog({ now, lateness }: Snapshot, dueAt: number): boolean {
  return now - dueAt > lateness;
}

function whyMisfired(snapshot: Snapshot, dueAt: number): string | undefined {
  const { plan, record, now } = snapshot;
  if (dueAt < record.busyUntil) return 'the shard was busy';
  const unattended = dueAt < Math.max(plan.unattendedUntil, snapshot.cutOffUntil);
  const tooLate = now - Math.max(dueAt, record.waitedUntil ?? 0) > snapshot.lateness;
  return unattended || tooLate ? 'no instance could run it' : undefined;
}

function decideScheduled(snapshot: Snapshot): Decision {
  const { plan, timeline, record, item, now } = snapshot;
  const boundary = plan.nextLayout?.from ?? Infinity;
  const time = timeline.next(cursorOf(record, plan.layout), record.restedAt);
  if (time === undefined || time >= boundary || (!snapshot.keepsSchedule && !plan.nextLayout))
    return { action: 'wait' };
  const period = timeline.periodAt(time);
  const dueAt = time + period.delay;
  if (dueAt > now) return { action: 'wait', until: dueAt };

  const misfired = period.fixedDelayMilliseconds === undefined ? whyMisfired(snapshot, dueAt) : undefined;
  const slot: Slot = {
    firingId: scheduledFiringId(time),
    scheduledTime: time,
    dueAt,
    source: misfired ? 'MISFIRE' : 'NORMAL_TRIGGER',
    generation: plan.layout.generation,
    total: plan.layout.total,
    awaited: period.awaited || undefined,
  };
  const dueUpTo = (moment: number): FireTimes =>
    timeline.span(time, Math.min(Math.min(moment, now) - period.delay, boundary - 1));
  const passOver = (status: Pass['status'], reason: string, times: FireTimes): Decision => ({
    action: 'pass',
    slot,
    status,
    reason,
    times,
  });

  if (time <= (plan.javaUntil ?? -Infinity))
    return passOver('skipped', 'Java ElasticJob ran the job then', dueUpTo(plan.javaUntil! + period.delay));
  if (dueAt <= snapshot.forgottenUntil) return passOver('skipped', RESTORED, dueUpTo(snapshot.forgottenUntil));
  if (!snapshot.keepsSchedule) return passOver('skipped', 'the schedule is off', dueUpTo(now));
  if (isForAnother(snapshot)) return passOver('skipped', MEMBER_LEFT, dueUpTo(now));

  const pause = timeline.pauseAt(dueAt, item);
  if (pause === 'paused') return passOver('skipped', pause, dueUpTo(timeline.periodAt(dueAt).until - 1));
  if (pause) {
    const inPause = (later: number): boolean => timeline.pauseAt(later + period.delay, item) === pause;
    return passOver('skipped', pause, timeline.span(time, Math.min(now - period.delay, boundary - 1), inPause));
  }
  if (misfired || period.fixedDelayMilliseconds !== undefined || isBacklog(snapshot, dueAt)) {
    // Whoever paused the job since does not want its backlog, neither during the pause nor after it.
    const pausedUntil = timeline.endOfLastPause(dueAt, now, item);
    if (pausedUntil !== undefined) return passOver('skipped', 'paused', dueUpTo(pausedUntil - 1));
    if (timeline.pauseAt(now, item)) return passOver('skipped', 'pause period', dueUpTo(now));
  }
  if (!misfired) return { action: 'start', slot };

  const { misfire, misfireWindowMilliseconds = Infinity } = plan.settings;
  // Waiting for capacity does not age a slot out of its window.
  const oldestWanted = (record.waitedUntil === now ? dueAt : now) - misfireWindowMilliseconds;
  const latest = misfire === 'all' ? time : dueUpTo(now).last;
  if (latest > time) return passOver('missed', misfired, dueUpTo(latest + period.delay - 1));
  if (dueAt < oldestWanted) return passOver('missed', 'older than the misfire window', dueUpTo(oldestWanted - 1));
  return misfire === false ? passOver('missed', misfired, dueUpTo(dueAt)) : { action: 'start', slot };
}
