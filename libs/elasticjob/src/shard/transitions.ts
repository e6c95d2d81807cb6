// Pure functions from one record to the next.
import type { Plan } from '../cluster/plan.js';
import type { FireTimes } from '../cluster/timeline.js';
import type { RetrySettings } from '../config/job-settings.js';
import type { AbortKind } from '../execution/sharding-context.js';
import { copyWith } from '../support/copy-with.js';
import { LIMITS } from '../support/limits.js';
import type { OutcomeStatus, ShardOutcome } from './outcome.js';
import { describeRun, isScheduled, type Run, type ShardName, type ShardRecord, type Slot } from './record.js';

/** How many outcomes a record carries for history. While the database is down, every write bears them all. */
export const CARRIED_OUTCOMES = 16;
const CARRIED_ERROR_CHARACTERS = 500;

/** Who changes which record, and when. */
export interface Moment {
  readonly shard: ShardName;
  readonly plan: Plan;
  readonly instanceId: string;
  readonly now: number;
  readonly serverTime: number;
  readonly isPending: (outcomeId: string) => boolean;
}

/** How an attempt ended. */
export type Ending = {
  readonly error?: ShardOutcome['error'];
  readonly at?: number;
  /** When the claim was confirmed, which a busy registry can put long after the run's `startedAt`. */
  readonly began?: number;
} & (
  | { readonly kind: 'succeeded' | 'unstarted' | 'died' | AbortKind }
  | { readonly kind: 'failed'; readonly retryable: boolean }
);

/** Slots that will not start. */
export interface Pass {
  readonly slot: Slot;
  readonly status: Extract<OutcomeStatus, 'skipped' | 'missed' | 'cancelled'>;
  readonly reason: string;
  readonly times?: FireTimes;
}

function nextToken(record: ShardRecord, { plan, now }: Moment): number {
  return Math.max(record.token + 1, plan.layout.tokenFloor + 1, now);
}

/** Claims a slot: a new one, or the next attempt of the one that waits in the record. */
export function claim(record: ShardRecord, slot: Slot, moment: Moment): ShardRecord & { run: Run } {
  const attempt = (record.run?.attempt ?? 0) + 1;
  const run = copyWith(record.run, { slot, owner: moment.instanceId, attempt, startedAt: moment.now });
  return copyWith(record, { token: nextToken(record, moment), run });
}

function withOutcome(record: ShardRecord, outcome: ShardOutcome, { isPending }: Moment): ShardRecord {
  const carried = record.outcomes
    .filter(({ id }) => isPending(id))
    .slice(1 - CARRIED_OUTCOMES)
    .map((old) =>
      old.error ? { ...old, error: { message: old.error.message.slice(0, CARRIED_ERROR_CHARACTERS) } } : old,
    );
  return copyWith(record, { outcomes: [...carried, outcome] });
}

function close(record: ShardRecord, slot: Slot, outcome: ShardOutcome, moment: Moment): ShardRecord {
  const closed = withOutcome(record, outcome, moment);
  closed.run = undefined;
  // Firings learn of a run of several fire times from `served`.
  closed.unpublished = (slot.awaited && outcome.through === undefined) || undefined;
  if (!isScheduled(slot)) return closed;
  closed.served = Math.max(record.served, outcome.through ?? slot.scheduledTime);
  closed.servedByServer = Math.round(moment.serverTime);
  closed.restedAt = outcome.finishedAt;
  return closed;
}

/** Without a token: for a slot that ends outside its shard's record. */
export function passOutcome(
  { slot, status, reason, times }: Pass,
  run: Pick<Moment, 'shard' | 'instanceId' | 'now'>,
  token = 0,
): ShardOutcome {
  const info = describeRun(run.shard, { slot, owner: run.instanceId, attempt: 0, startedAt: run.now }, token);
  const several = times && times.count > 1 ? { through: times.last, count: times.count } : undefined;
  // A withdrawn request can be recorded both by its shard and by whoever withdrew it. One id makes that one outcome.
  const id = token > 0 && isScheduled(slot) ? info.id : `${run.shard.incarnation}-${run.shard.item}-${slot.firingId}`;
  return copyWith(info, { id, status, reason, finishedAt: run.now, final: true, ...several });
}

/** Moves past slots without starting them. Also ends a slot that waits for its next attempt. */
export function pass(record: ShardRecord, passed: Pass, moment: Moment): ShardRecord {
  const token = nextToken(record, moment);
  return close({ ...record, token }, passed.slot, passOutcome(passed, moment, token), moment);
}

function backoff(
  { backoffMilliseconds, maxBackoffMilliseconds, jitter }: RetrySettings,
  retries: number,
  chance: number,
): number {
  return Math.round(
    Math.min(backoffMilliseconds * 2 ** Math.min(retries, 40), maxBackoffMilliseconds) * (1 - jitter * chance),
  );
}

export const CANCEL_REASONS = {
  cancelled: 'cancelled by an operator',
  replaced: 'replaced by the next firing',
} as const;

const VERDICTS: Record<Exclude<Ending['kind'], 'unstarted'>, { status: OutcomeStatus; reason?: string }> = {
  succeeded: { status: 'succeeded' },
  failed: { status: 'failed' },
  timeout: { status: 'timed-out' },
  cancelled: { status: 'cancelled', reason: CANCEL_REASONS.cancelled },
  replaced: { status: 'cancelled', reason: CANCEL_REASONS.replaced },
  shutdown: { status: 'lost', reason: 'its instance stopped before it finished' },
  'lease-lost': { status: 'lost', reason: 'its instance lost the registry' },
  died: { status: 'lost', reason: 'its instance died' },
};

/** What carries over to another attempt, if one follows. */
function sequel(
  run: Run,
  ending: Ending,
  { plan: { settings }, now }: Moment,
  chance: number,
): Partial<Run> | undefined {
  const [retries, failovers] = [run.retries ?? 0, run.failovers ?? 0];
  const elsewhere = { notBefore: now, busySince: undefined, takenFrom: run.owner };
  switch (ending.kind) {
    case 'failed':
    case 'timeout':
      if (retries + 1 >= settings.retry.attempts || (ending.kind === 'failed' && !ending.retryable)) return undefined;
      return {
        retries: retries + 1,
        notBefore: now + backoff(settings.retry, retries, chance),
        busySince: run.busySince ?? run.startedAt,
        takenFrom: undefined,
      };
    case 'shutdown':
    case 'lease-lost':
    case 'died':
      if (ending.kind === 'shutdown' && settings.resumable) return elsewhere;
      return settings.failover && failovers < LIMITS.failovers ? { ...elsewhere, failovers: failovers + 1 } : undefined;
    default:
      return undefined;
  }
}

/** Releases the claim in the record. `chance` is from 0 to 1. */
export function settle(record: ShardRecord, run: Run, ending: Ending, moment: Moment, chance: number): ShardRecord {
  if (ending.kind === 'unstarted') {
    return { ...record, run: run.attempt > 1 ? { ...run, owner: undefined, attempt: run.attempt - 1 } : undefined };
  }
  const { slot } = run;
  const finishedAt = Math.max(ending.at ?? moment.now, run.startedAt);
  const next = sequel(run, ending, moment, chance);
  const handedOver = ending.kind === 'shutdown' && moment.plan.settings.resumable;
  const { status, reason } = handedOver
    ? { status: 'cancelled' as const, reason: 'handed over' }
    : VERDICTS[ending.kind];
  const info = describeRun(moment.shard, run, record.token);
  const outcome: ShardOutcome = Object.assign(info, { status, finishedAt, final: !next, reason, error: ending.error });
  if (next) return withOutcome({ ...record, run: { ...run, ...next, owner: undefined } }, outcome, moment);

  const closed = close(record, slot, outcome, moment);
  if (status !== 'lost') {
    // A slot that started late counts as busy only for as long as it took, so the slots behind it are merely late too.
    const claiming = Math.max(0, (ending.began ?? 0) - run.startedAt);
    const lateness = slot.source === 'NORMAL_TRIGGER' ? (run.busySince ?? run.startedAt) + claiming - slot.dueAt : 0;
    closed.busyUntil = finishedAt - lateness;
  }
  closed.waitedUntil = slot.dueAt <= (record.waitedUntil ?? 0) ? finishedAt : undefined;
  return closed;
}
