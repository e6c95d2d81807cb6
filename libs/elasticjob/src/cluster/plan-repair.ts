import { createNode } from '../registry/nodes.js';
import type { Stat } from '../registry/registry.js';
import { randomId } from '../support/ids.js';
import { jobPaths, StatePaths } from './paths.js';
import { newPlan, type PlanSeed } from './plan-changes.js';
import { type PlanAccess, writePlan } from './plan-store.js';
import type { Plan } from './plan.js';

/** Makes a job, or a new incarnation of it. False when someone else was first. */
export async function createPlan(
  access: PlanAccess,
  jobName: string,
  seed: PlanSeed,
  random: () => number,
  over?: Stat,
): Promise<boolean> {
  const plan = newPlan(seed, randomId(random, 10));
  // Sent together, which saves a round trip for each missing parent.
  const [, , created] = await Promise.all([
    createNode(access.session, jobPaths.root(jobName)),
    createNode(access.session, jobPaths.instances(jobName)),
    writePlan(access, jobName, plan, over),
  ]);
  return created;
}

/** Writes a lost plan again. While its records stand the job goes on where it was; otherwise it starts afresh. */
export async function restorePlan(
  access: PlanAccess,
  jobName: string,
  plan: Plan,
  random: () => number,
  over?: Stat,
): Promise<boolean> {
  const recordsStand = await access.session.exists(new StatePaths(jobName, plan.incarnation).records);
  return recordsStand ? writePlan(access, jobName, plan, over) : createPlan(access, jobName, plan, random, over);
}
