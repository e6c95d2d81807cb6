import { z } from 'zod';
import type { JobSettings } from '../config/job-settings.js';
import type { RegistryNode } from '../registry/registry.js';
import { decode, decodeIfReadable, FORMAT, type Unreadable } from '../registry/stored.js';
import type { PausePeriod } from '../schedule/schedule.js';

/**
 * How long after a plan is written its changes apply. No instance acts on a time before the server's clock is
 * within `EARLY_TOLERANCE` of it, and each looks at the plan again after its write. So whoever serves a slot from
 * the effective time on has seen the change, however late a watch arrives.
 */
export const EFFECT_DELAY = 250;
export const EARLY_TOLERANCE = 100;

/** Stands for the effective time until the write has one. The node's own time fixes it, so a slow writer is safe. */
export const UPON_WRITING = -1;

const items = z.array(z.int().nonnegative());

const periodSchema = z.object({
  from: z.number(),
  cron: z.string().optional(),
  fixedRateMilliseconds: z.number().positive().optional(),
  fixedDelayMilliseconds: z.number().positive().optional(),
  timeZone: z.string(),
  /** This job's share of its jitter. */
  delay: z.number(),
  paused: z.boolean(),
  pausedItems: items,
  pausePeriods: z.array(z.custom<PausePeriod>()),
  /** Whether a hook or a dependent job needs to know when a scheduled firing is complete. */
  awaited: z.boolean(),
});

/** The rules for all fire times from `from` up to the next period. */
export type Period = z.infer<typeof periodSchema>;

const layoutSchema = z.object({
  generation: z.int(),
  /** Fire times from here on belong to it. */
  from: z.number(),
  /** Requests from here on belong to it. Unset while that is the same as `from`. */
  announcedAt: z.number().optional(),
  total: z.int().nonnegative(),
  parameters: z.record(z.string(), z.string()),
  /** For a broadcast job, the instance behind each item. */
  members: z.array(z.string()).optional(),
  /** At least every token of the layouts before. */
  tokenFloor: z.number(),
});

export type Layout = z.infer<typeof layoutSchema>;

const settingsShape = z.compile(
  z.looseObject({
    shardingTotalCount: z.int().positive(),
    shardingItemParameters: z.record(z.string(), z.string()),
    jitterMilliseconds: z.number(),
    pausePeriods: z.array(z.unknown()),
    props: z.record(z.string(), z.string()),
    placement: z.looseObject({}),
    shardPlacements: z.array(z.looseObject({ items })),
    retry: z.looseObject({ attempts: z.number(), backoffMilliseconds: z.number() }),
    dependsOn: z.array(z.string()),
  }),
);
const settingsSchema = z.custom<JobSettings>((value) => settingsShape.safeParse(value).success);

const planSchema = z.object({
  format: z.literal(FORMAT),
  incarnation: z.string().regex(/^\w+$/),
  /** Cluster time less server time, as the writer knew it. */
  clockOffset: z.number(),

  // What the code and the operators want.
  typeName: z.string(),
  handler: z.string().optional(),
  settings: settingsSchema,
  revision: z.int(),
  declared: settingsSchema.optional(),
  defaultTimeZone: z.string(),
  paused: z.boolean(),
  pausedItems: items,
  /** Addresses whose instances get no shard of this job. */
  disabledServers: z.array(z.string()),
  hooked: z.boolean(),
  dependents: z.array(z.string()),
  broadcastMembers: z.array(z.string()),
  cancellations: z.array(z.object({ firingId: z.string(), items })),
  removed: z.boolean(),

  // What follows from that, and when.
  periods: z.array(periodSchema),
  layout: layoutSchema,
  /** Opens once everything before its `from` is done. Until then nothing later starts. */
  nextLayout: layoutSchema.optional(),
  /** The announcement of a change that ran out of time. It is tried again once everything before that is done. */
  postponedAt: z.number().optional(),
  /** How often that has happened. Each try may wait twice as long, so a job that is never idle changes too. */
  postponements: z.int().optional(),
  /** The highest generation ever announced. */
  generations: z.int(),
  assignment: z.record(z.string(), items),
  memberCount: z.int(),
  /** Fire times before this passed while the job had no instance. */
  unattendedUntil: z.number(),
  /** Fire times up to this one were Java ElasticJob's to serve. */
  javaUntil: z.number().optional(),
  /** What the bridge to Java's nodes must pass from one leader to the next. Coordination does not read it. */
  bridge: z.record(z.string(), z.unknown()).optional(),
});

/** All that the cluster agrees on about one job: one node, so one atomic write and one watch. */
export type Plan = z.infer<typeof planSchema>;

export function decodePlan({ data, stat }: RegistryNode): Plan | Unreadable {
  const plan = decode(planSchema, data);
  if (typeof plan === 'string') return plan;
  const effective = Math.round(stat.modifiedAt + plan.clockOffset + EFFECT_DELAY);
  const [before, last] = [plan.periods.at(-2), plan.periods.at(-1)];
  if (!last) return 'garbled';
  if (last.from === UPON_WRITING) last.from = Math.max(effective, before?.from ?? 0);
  if (plan.nextLayout?.from === UPON_WRITING) plan.nextLayout.from = Math.max(effective, plan.layout.from);
  return plan;
}

export function decodeSettings(json: string): JobSettings | undefined {
  return decodeIfReadable(settingsSchema, json);
}

export function announcementOf(layout: Layout): number {
  return layout.announcedAt ?? layout.from;
}

export function timeZoneOf(plan: Plan): string {
  return plan.settings.timeZone ?? plan.defaultTimeZone;
}

export function isPaused(plan: Plan): boolean {
  return plan.paused || plan.settings.disabled;
}
