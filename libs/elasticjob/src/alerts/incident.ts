import { z } from 'zod';
import type { ResolvedAlertOptions } from '../config/alert-options.js';
import type { Alert, AlertKind } from './alert.js';

/** Stands in `items` for a fault that is not one shard's. */
export const WHOLE_JOB = -1;

/** Failed, timed-out and lost runs of a job are one incident. Every other kind is a topic of its own. */
export type Topic = 'failing' | AlertKind;

/** What the cluster has told one channel about one topic of one job. Kept for a while after it closes. */
export const incidentSchema = z.object({
  channel: z.string(),
  topic: z.custom<Topic>((topic) => typeof topic === 'string'),
  jobName: z.string().optional(),
  kind: z.custom<AlertKind>((kind) => typeof kind === 'string'),
  detail: z.string(),
  /** Nothing tells when it is over, so it lapses in silence once it stops recurring. */
  momentary: z.boolean(),
  open: z.boolean(),
  since: z.number(),
  /** The shards that are still bad. */
  items: z.array(z.number()),
  /** Set while none is. */
  healthySince: z.number().optional(),
  reminders: z.number(),
  noticedAt: z.number(),
  /** How many incidents came just before this one. */
  relapses: z.number(),
  changedAt: z.number(),
});

export type Incident = z.infer<typeof incidentSchema>;
export type IncidentName = Pick<Incident, 'channel' | 'topic' | 'jobName'>;

/** What one instance has seen since it last acted. */
export interface Observations {
  /** The latest fault. */
  fault?: Pick<Incident, 'kind' | 'detail' | 'momentary'>;
  /** For each shard seen, whether it was bad last. */
  readonly isBad: Map<number, boolean>;
  /** Shards from this number on no longer exist. */
  shardCount?: number;
  jobRemoved?: boolean;
}

export type Policy = Pick<
  ResolvedAlertOptions,
  'reminders' | 'reminderAfterMilliseconds' | 'recoveryAfterMilliseconds'
>;

/** No `incident`: nothing to change. */
export interface Step {
  readonly incident?: Incident;
  readonly notice?: Alert['state'];
}

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
/** An incident that opens this soon after the last one closed is a relapse. */
export const RELAPSE_MILLISECONDS = HOUR;
/** A fault that is still happening is announced again this often, even after the last reminder: under a day. */
const STILL_HAPPENING_MILLISECONDS = 20 * HOUR;

function reminderTime(incident: Incident, policy: Policy): number {
  if (incident.reminders >= policy.reminders || incident.topic === 'single-instance') return Infinity;
  return incident.noticedAt + policy.reminderAfterMilliseconds * 4 ** incident.reminders;
}

/** Each relapse makes the job prove itself four times as long, so that flapping becomes one incident. */
function recoveryTime({ healthySince = Infinity, momentary, relapses }: Incident, policy: Policy): number {
  if (momentary) return healthySince + HOUR;
  return healthySince + Math.max(policy.recoveryAfterMilliseconds, relapses && Math.min(MINUTE * 4 ** relapses, HOUR));
}

/** When time alone next changes an open incident. */
export function nextStepTime(incident: Incident, policy: Policy): number {
  return incident.items.length > 0 ? reminderTime(incident, policy) : recoveryTime(incident, policy);
}

function badItems(before: readonly number[], { isBad, shardCount = Infinity }: Observations): number[] {
  const items = new Set(before);
  for (const [item, bad] of isBad) items[bad ? 'add' : 'delete'](item);
  return [...items].filter((item) => item < shardCount).sort((a, b) => a - b);
}

/** Decides what observations and the time mean for an incident. A fault that adds nothing changes nothing. */
export function step(
  name: IncidentName,
  stored: Incident | undefined,
  seen: Observations,
  now: number,
  policy: Policy,
): Step {
  const { fault } = seen;
  if (!stored?.open) {
    if (!fault) return {};
    const items = badItems([], seen);
    const relapses = stored && now < stored.changedAt + RELAPSE_MILLISECONDS ? stored.relapses + 1 : 0;
    const times = { since: now, noticedAt: now, changedAt: now, healthySince: items.length > 0 ? undefined : now };
    return { incident: { ...name, ...fault, ...times, open: true, items, reminders: 0, relapses }, notice: 'firing' };
  }
  if (seen.jobRemoved) return { incident: { ...stored, open: false, changedAt: now } };

  const items = badItems(stored.items, seen);
  // A stream of momentary faults renews the incident now and then, not each time.
  const renews = fault && (!stored.momentary || now >= stored.changedAt + 10 * MINUTE);
  const healthySince = items.length > 0 ? undefined : renews ? now : (stored.healthySince ?? now);
  const incident = { ...stored, ...fault, items, healthySince, changedAt: now };

  if (now >= recoveryTime(incident, policy)) {
    return { incident: { ...incident, open: false }, notice: incident.momentary ? undefined : 'resolved' };
  }
  const dueAt = Math.min(
    reminderTime(stored, policy),
    fault ? stored.noticedAt + STILL_HAPPENING_MILLISECONDS : Infinity,
  );
  if ((fault || items.length > 0) && now >= dueAt) {
    return { incident: { ...incident, reminders: stored.reminders + 1, noticedAt: now }, notice: 'reminder' };
  }
  return healthySince === stored.healthySince && items.join() === stored.items.join() ? {} : { incident };
}
