// Pure functions from one plan to the next.
import type { JobSettings } from '../config/job-settings.js';
import { FORMAT } from '../registry/stored.js';
import { copyWith } from '../support/copy-with.js';
import { derivedId } from '../support/ids.js';
import { sortedItems } from '../support/items.js';
import { sameJson } from '../support/same-json.js';
import { announcementOf, isPaused, type Layout, type Period, type Plan, timeZoneOf, UPON_WRITING } from './plan.js';

/** Beyond these, the oldest periods are merged. */
const KEPT_PERIODS = 64;
const KEPT_PERIOD_BYTES = 131_072;

export type PlanSeed = Pick<Plan, 'typeName' | 'settings' | 'defaultTimeZone'> & Partial<Plan>;

/** The plan of a new job. Given an old plan as its seed, it keeps what was wanted and owes nothing from before. */
export function newPlan(seed: PlanSeed, incarnation: string): Plan {
  return {
    format: FORMAT,
    clockOffset: 0,
    revision: 1,
    paused: false,
    pausedItems: [],
    disabledServers: [],
    hooked: false,
    dependents: [],
    removed: false,
    ...seed,
    incarnation,
    broadcastMembers: [],
    cancellations: [],
    periods: [],
    layout: { generation: 0, from: 0, total: 0, parameters: {}, tokenFloor: 0 },
    nextLayout: undefined,
    postponedAt: undefined,
    generations: 0,
    assignment: {},
    memberCount: 0,
    unattendedUntil: 0,
  };
}

export function withSettings(plan: Plan, settings: JobSettings): Plan {
  return sameJson(plan.settings, settings) ? plan : { ...plan, settings, revision: plan.revision + 1 };
}

/** Brings the periods and the layout in line with what is wanted. Every write of a plan passes through here. */
export function withConsequences(jobName: string, plan: Plan): Plan {
  return withLayoutChange(withCurrentPeriod(jobName, plan));
}

function withCurrentPeriod(jobName: string, plan: Plan): Plan {
  const { cron, fixedRateMilliseconds, fixedDelayMilliseconds, jitterMilliseconds, pausePeriods } = plan.settings;
  const rules: Omit<Period, 'from'> = {
    cron,
    fixedRateMilliseconds,
    fixedDelayMilliseconds,
    timeZone: timeZoneOf(plan),
    delay: jitterMilliseconds > 0 ? parseInt(derivedId(jobName).slice(0, 12), 16) % jitterMilliseconds : 0,
    paused: isPaused(plan),
    pausedItems: plan.pausedItems,
    pausePeriods,
    awaited: plan.hooked || plan.dependents.length > 0,
  };
  const last = plan.periods.at(-1);
  if (last && sameJson(last, { from: last.from, ...rules })) return plan;
  const periods: Period[] = [
    ...plan.periods.filter(({ from }) => from !== UPON_WRITING),
    { ...rules, from: UPON_WRITING },
  ];
  while (periods.length > KEPT_PERIODS || (periods.length > 2 && JSON.stringify(periods).length > KEPT_PERIOD_BYTES)) {
    periods.splice(0, 2, merged(periods[0]!, periods[1]!));
  }
  return { ...plan, periods };
}

/** Errs towards skipping, so that a shard that is this far behind runs nothing that either period forbade. */
function merged(older: Period, newer: Period): Period {
  const { paused, pausedItems, from, awaited } = newer;
  const sameTimes = sameJson({ ...older, paused, pausedItems, from, awaited }, newer);
  return {
    ...newer,
    from: older.from,
    paused: paused || older.paused || !sameTimes,
    pausedItems: sortedItems([...older.pausedItems, ...pausedItems]),
  };
}

type Shape = Pick<Layout, 'total' | 'parameters' | 'members'>;

function wantedShape({ settings, broadcastMembers, layout }: Plan): Shape {
  const parameters = settings.shardingItemParameters;
  if (!settings.broadcast) return { total: settings.shardingTotalCount, parameters, members: undefined };
  return broadcastMembers.length > 0
    ? { total: broadcastMembers.length, parameters, members: broadcastMembers }
    : shapeOf(layout);
}

function shapeOf({ total, parameters, members }: Layout): Shape {
  return { total, parameters, members };
}

function withLayoutChange(plan: Plan): Plan {
  const wanted = wantedShape(plan);
  if (sameJson(wanted, shapeOf(plan.layout))) {
    return copyWith(plan, { nextLayout: undefined, postponedAt: undefined, postponements: undefined });
  }
  // Nothing has run under a layout that is not open yet, so it can still take another shape.
  if (plan.nextLayout) return { ...plan, nextLayout: { ...plan.nextLayout, ...wanted } };
  if (plan.postponedAt !== undefined) return plan;
  const generation = plan.generations + 1;
  return { ...plan, generations: generation, nextLayout: { ...wanted, generation, from: UPON_WRITING, tokenFloor: 0 } };
}

/** Times written by clocks that were far ahead would keep the job from running until then. */
export function withoutTimesAfter(plan: Plan, limit: number, now: number): Plan {
  const trusted = <Timed extends { from: number }>(timed: Timed): Timed =>
    timed.from > limit ? { ...timed, from: now } : timed;
  return copyWith(plan, {
    periods: plan.periods.map(trusted),
    layout: trusted(plan.layout),
    // It is announced anew.
    nextLayout: plan.nextLayout && announcementOf(plan.nextLayout) <= limit ? plan.nextLayout : undefined,
    unattendedUntil: plan.unattendedUntil > limit ? now : plan.unattendedUntil,
  });
}
