import { differingFields, withFieldsOf } from '../cluster/declaration.js';
import { clusterPaths, jobPaths } from '../cluster/paths.js';
import { withSettings } from '../cluster/plan-changes.js';
import { createPlan } from '../cluster/plan-repair.js';
import { changePlan, readPlan, usablePlan } from '../cluster/plan-store.js';
import type { Plan } from '../cluster/plan.js';
import { removeJob } from '../cluster/removal.js';
import { nodeNameProblem } from '../config/job-name.js';
import { applyJobEdit, type JobEdit, resolveJob } from '../config/job-options.js';
import { jobEditSchema } from '../config/job-schema.js';
import type { JobSettings } from '../config/job-settings.js';
import { checkDependencies, checkStoredDependencies } from '../firing/dependency-check.js';
import { createNode, removeNode, removeTree } from '../registry/nodes.js';
import type { EngineOptions } from '../runtime/engine-options.js';
import { ElasticJobError } from '../support/errors.js';
import { sortedItems } from '../support/items.js';
import { sameJson } from '../support/same-json.js';
import { checkNames } from './check-options.js';
import { checkItems, invalid, type OperationContext, staleRevision } from './operation-context.js';

export async function setPaused(
  context: OperationContext,
  jobName: string,
  paused: boolean,
  chosen: number[] | undefined,
): Promise<void> {
  await changePlan(context, jobName, (plan) => {
    const items = checkItems({ jobName, plan }, chosen);
    if (items) {
      const named = new Set(items);
      return {
        ...plan,
        pausedItems: paused
          ? sortedItems([...plan.pausedItems, ...items])
          : plan.pausedItems.filter((item) => !named.has(item)),
      };
    }
    if (paused) return { ...plan, paused };
    // As in Java ElasticJob, whose tools disable a job by disabling its servers.
    return { ...withSettings(plan, { ...plan.settings, disabled: false }), paused, disabledServers: [] };
  });
}

/** The plan with these settings, unless they would leave its hook or its dependents no whole firing to wait for. */
function withCheckedSettings(name: string, plan: Plan, settings: JobSettings): Plan {
  const changed = withSettings(plan, settings);
  const waiters = plan.hooked ? ['a hook'] : plan.dependents;
  if (changed !== plan) checkDependencies([{ name, settings, onceListeners: waiters }], 'INVALID_ARGUMENT');
  return changed;
}

async function checkParents({ session }: OperationContext, name: string, settings: JobSettings): Promise<void> {
  const missing = await checkStoredDependencies(session, [{ name, settings }], 'INVALID_ARGUMENT');
  const parent = settings.dependsOn.find((wanted) => missing.has(wanted));
  if (parent !== undefined) throw invalid(name, `dependsOn names "${parent}", but there is no such job.`);
}

/** Lists a job with its parents at once, so that their next firing counts even before the job's leader has looked. */
async function linkParents(context: OperationContext, name: string, { dependsOn }: JobSettings): Promise<void> {
  const link = (plan: Plan): Plan =>
    plan.dependents.includes(name) ? plan : { ...plan, dependents: [...plan.dependents, name] };
  await Promise.all(dependsOn.map((parent) => changePlan(context, parent, link)));
}

/** Applies `edit` to the newest settings, so that it undoes no other edit. */
export async function changeSettings(
  context: OperationContext,
  jobName: string,
  edit: (plan: Plan) => JobSettings,
  { revision, dryRun }: { revision?: number; dryRun?: boolean } = {},
): Promise<JobSettings> {
  const change = (plan: Plan): Plan => {
    const changed = withCheckedSettings(jobName, plan, edit(plan));
    if (revision !== undefined && plan.revision !== revision && changed !== plan)
      throw staleRevision(jobName, revision);
    return changed;
  };
  const { plan } = await context.plan(jobName);
  const preview = change(plan).settings;
  const newParents = !sameJson(preview.dependsOn, plan.settings.dependsOn);
  if (newParents) await checkParents(context, jobName, preview);
  if (dryRun) return preview;
  const { settings } = await changePlan(context, jobName, change);
  if (newParents) await linkParents(context, jobName, settings);
  return settings;
}

export function declaredAgain(
  jobName: string,
  { declared, settings }: Plan,
  fields: (keyof JobSettings)[] | undefined,
): JobSettings {
  if (fields !== undefined && !Array.isArray(fields)) throw invalid(jobName, 'reset takes a list of options, or none.');
  checkNames('reset', fields ?? [], Object.keys(jobEditSchema.shape));
  if (!declared)
    throw new ElasticJobError(
      'UNSUPPORTED',
      `Job "${jobName}" is not declared in code, so there is nothing to reset it to.`,
    );
  const differing = differingFields(declared, settings);
  const chosen = fields ? differing.filter((field) => fields.includes(field)) : differing;
  return applyJobEdit(jobName, withFieldsOf(declared, chosen, settings), {});
}

export async function upsertJob(
  context: OperationContext,
  name: string,
  handler: string,
  edit: JobEdit,
  { jobDefaults, instance: { timeZone: defaultTimeZone } }: Pick<EngineOptions, 'jobDefaults' | 'instance'>,
): Promise<void> {
  const { session } = context;
  if (typeof handler !== 'string' || nodeNameProblem(handler))
    throw invalid(name, `handler must be the name of a @JobHandler, not ${JSON.stringify(handler)}.`);
  const settings = applyJobEdit(name, resolveJob(name, jobDefaults).settings, edit);
  // A worker leaves this node when it first offers the handler, so a job can be made while all workers are down.
  if (!(await session.exists(clusterPaths.handler(handler)))) {
    const offered = (await session.children(clusterPaths.handlers)) ?? [];
    throw invalid(
      name,
      `no instance has offered a @JobHandler named "${handler}". Known handlers: ${offered.sort().join(', ') || 'none'}.`,
    );
  }
  await checkParents(context, name, settings);
  for (;;) {
    const reading = await readPlan(session, name);
    if (reading.plan?.removed) await removeJob(session, reading);
    else if (reading.plan || reading.fault === 'newer') {
      const before = usablePlan(name, reading).plan.handler;
      if (before === undefined)
        throw new ElasticJobError(
          'CONFLICT',
          `Job "${name}" is declared in code. Edit it with update(), or choose another name.`,
        );
      await changePlan(context, name, (plan) => ({ ...withCheckedSettings(name, plan, settings), handler }));
      if (before !== handler) await removeNode(session, clusterPaths.listed(before, name));
      break;
    } else {
      // Sent with the plan, so that a caller who is cut off does not leave a job that no worker knows of.
      const seed = { typeName: handler, handler, settings, defaultTimeZone };
      const [, created] = await Promise.all([
        createNode(session, clusterPaths.listed(handler, name)),
        createPlan(context, name, seed, context.random, reading.stat),
      ]);
      if (created) break;
    }
  }
  await createNode(session, clusterPaths.listed(handler, name));
  await linkParents(context, name, settings);
}

/** A garbled plan does not say which handler lists the job. False while an instance could still rebuild it. */
async function removeGarbled({ session }: OperationContext, jobName: string): Promise<boolean> {
  if ((await session.children(jobPaths.instances(jobName)))?.length) return false;
  const handlers = (await session.children(clusterPaths.handlers)) ?? [];
  await Promise.all(handlers.map((handler) => removeNode(session, clusterPaths.listed(handler, jobName))));
  await removeTree(session, jobPaths.root(jobName));
  return true;
}

export async function removeFromCluster(context: OperationContext, jobName: string): Promise<void> {
  const { session } = context;
  const reading = await readPlan(session, jobName);
  if (!reading.plan && reading.fault === 'garbled' && (await removeGarbled(context, jobName))) return;
  // A removal that was interrupted is finished.
  const stored = reading.plan ? reading : usablePlan(jobName, reading);
  if (!stored.plan.removed) {
    const members = stored.plan.handler === undefined ? await session.children(jobPaths.instances(jobName)) : [];
    if (members?.length) {
      throw new ElasticJobError(
        'CONFLICT',
        `Job "${jobName}" is declared in the code of ${members.join(', ')}, which would make it again. Pause it, or deploy without it first.`,
      );
    }
    await changePlan(context, jobName, (plan) => ({ ...plan, removed: true })).catch((error: unknown) => {
      if (!(error instanceof ElasticJobError && error.code === 'JOB_NOT_FOUND')) throw error;
    });
  }
  await removeJob(session, stored);
}
