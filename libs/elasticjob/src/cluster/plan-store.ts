import { createNode, trySet } from '../registry/nodes.js';
import type { Session, Stat, Watcher } from '../registry/registry.js';
import { encode, newerFormatMessage, type Unreadable } from '../registry/stored.js';
import { ElasticJobError } from '../support/errors.js';
import { sameJson } from '../support/same-json.js';
import { jobPaths, StatePaths } from './paths.js';
import { withConsequences } from './plan-changes.js';
import { decodePlan, type Plan } from './plan.js';
import { Timeline } from './timeline.js';

/** A session, and the cluster's time less the server's. */
export interface PlanAccess {
  readonly session: Session;
  readonly clockOffset: number;
}

export interface StoredPlan {
  readonly jobName: string;
  readonly plan: Plan;
  readonly stat: Stat;
  readonly timeline: Timeline;
  readonly paths: StatePaths;
}

export type PlanReading =
  StoredPlan | { readonly plan?: undefined; readonly fault: Unreadable | 'absent'; readonly stat?: Stat };

export async function readPlan(
  session: Session,
  jobName: string,
  watcher?: Watcher,
  presumed?: boolean,
): Promise<PlanReading> {
  const node = await session.get(jobPaths.plan(jobName), watcher, presumed);
  if (!node) return { fault: 'absent' };
  const { stat } = node;
  const plan = decodePlan(node);
  if (typeof plan === 'string') return { fault: plan, stat };
  try {
    return {
      jobName,
      plan,
      stat,
      timeline: new Timeline(plan.periods),
      paths: new StatePaths(jobName, plan.incarnation),
    };
  } catch {
    return { fault: 'garbled', stat };
  }
}

/** The plan of a job that can be operated, or the error that says why there is none. */
export function usablePlan(jobName: string, reading: PlanReading): StoredPlan {
  if (reading.plan && !reading.plan.removed) return reading;
  if (reading.plan || reading.fault === 'absent') {
    throw new ElasticJobError('JOB_NOT_FOUND', `There is no job named "${jobName}".`);
  }
  const path = jobPaths.plan(jobName);
  if (reading.fault === 'newer') throw new ElasticJobError('NEWER_FORMAT', newerFormatMessage(path));
  throw new ElasticJobError('CONFLICT', `${path} is garbled. An instance that runs the job rebuilds it.`);
}

/** Writes over the version that was read, or creates the node. False: read it and decide again. */
export async function writePlan(
  access: PlanAccess,
  jobName: string,
  plan: Plan,
  over: Stat | undefined,
): Promise<boolean> {
  const path = jobPaths.plan(jobName);
  const data = encode({ ...withConsequences(jobName, plan), clockOffset: access.clockOffset });
  if (over) return trySet(access.session, path, data, over.version);
  return (await createNode(access.session, path, data)) === 'created';
}

/** Applies `change` to the newest plan, again if someone else wrote meanwhile. It must leave its own result as it is. */
export async function changePlan(access: PlanAccess, jobName: string, change: (plan: Plan) => Plan): Promise<Plan> {
  for (;;) {
    const { plan, stat } = usablePlan(jobName, await readPlan(access.session, jobName));
    const changed = change(plan);
    if (sameJson(changed, plan) || (await writePlan(access, jobName, changed, stat))) return changed;
  }
}
