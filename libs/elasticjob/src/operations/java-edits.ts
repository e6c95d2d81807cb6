// Operations on a job that Java ElasticJob runs, made with the writes that its own tools make.
import { differingFields } from '../cluster/declaration.js';
import {
  fitsJavaParameters,
  JAVA_STRATEGIES,
  settingOf,
  SHARED_FIELDS,
  toJavaConfig,
} from '../compat/config-fields.js';
import { encodeConfig, type JavaConfig } from '../compat/config-node.js';
import { DISABLED, ENABLED, serverOf } from '../compat/java-paths.js';
import { applyJobEdit, type JobEdit } from '../config/job-options.js';
import type { JobSettings } from '../config/job-settings.js';
import { changeNode, createNode, putNode, removeTree, trySet } from '../registry/nodes.js';
import { ElasticJobError } from '../support/errors.js';
import { randomId } from '../support/ids.js';
import { JAVA_UNSUPPORTED, type JavaJob, unsupported } from './java-job.js';
import { JAVA_INSTANCE_ALIVE, NO_JAVA_INSTANCE, readJavaState } from './java-views.js';
import type { TriggerHandle, TriggerOptions } from './job-operations.js';
import { checkItemsBelow, type OperationContext, staleRevision } from './operation-context.js';

export async function triggerJavaJob(
  context: OperationContext,
  { jobName, paths, instanceIds }: JavaJob,
  options: TriggerOptions,
): Promise<TriggerHandle> {
  const { session } = context;
  const given = Object.entries(options).find(([, value]) => value !== undefined)?.[0];
  if (given) throw unsupported(jobName, `Java ElasticJob's trigger takes no ${given}.`);
  if (instanceIds.length === 0) throw unsupported(jobName, NO_JAVA_INSTANCE);
  // An instance fires when its node is added, so one that is still there must go first.
  await removeTree(session, paths.trigger);
  await Promise.all(instanceIds.map((id) => createNode(session, `${paths.trigger}/${id}`, '', { below: paths.root })));
  return {
    id: `java-${randomId(context.random, 16)}`,
    scheduledTime: new Date(context.now()),
    result: () => Promise.reject(unsupported(jobName, `It was triggered, but ${JAVA_UNSUPPORTED.result}`)),
  };
}

export async function setJavaPaused(
  context: OperationContext,
  job: JavaJob,
  paused: boolean,
  chosen: number[] | undefined,
): Promise<void> {
  const { session } = context;
  const { jobName, paths, instanceIds } = job;
  const options = { below: paths.root };
  const { config, servers } = await readJavaState(context, job);
  const items = checkItemsBelow(jobName, config.shardingTotalCount, chosen);
  if (items) {
    const marks = items.map((item) => paths.shard(item, 'disabled'));
    await Promise.all(
      marks.map((path) => (paused ? createNode(session, path, '', options) : removeTree(session, path))),
    );
    return;
  }
  const ips = [...new Set([...servers.keys(), ...instanceIds.map(serverOf)])];
  if (ips.length === 0)
    throw unsupported(jobName, 'Java ElasticJob pauses a job by its servers, and this one has none.');
  await Promise.all(ips.map((ip) => putNode(session, paths.server(ip), paused ? DISABLED : ENABLED, options)));
  // Otherwise the next Java instance to start would disable its server again.
  if (!paused && config.disabled)
    await changeNode(session, paths.config, (data) => data && encodeConfig({ disabled: false }, data));
}

/** Why Java would not do what this setting says, if it would not. */
function javaProblem(field: keyof JobSettings, settings: JobSettings, config: JavaConfig): string | undefined {
  const { cron, timeZone, strategy, misfire, shardingItemParameters } = settings;
  if (!SHARED_FIELDS.some((shared) => settingOf(shared) === field))
    return field === 'disabled' ? 'reads disabled only when it starts. Use pause or resume' : `has no option ${field}`;
  if (field === 'cron' && config.cron === undefined)
    return cron ? 'cannot take a cron with both a day of the month and a weekday' : 'cannot stop a schedule. Use pause';
  if (field === 'timeZone' && config.timeZone !== timeZone) return 'takes only a timeZone such as "GMT+08:00"';
  if (field === 'strategy' && config.jobShardingStrategyType !== strategy)
    return `has only the strategies ${JAVA_STRATEGIES.join(', ')}`;
  if (field === 'misfire' && config.misfire !== misfire) return 'takes only true or false for misfire';
  if (field === 'shardingItemParameters' && !Object.values(shardingItemParameters).every(fitsJavaParameters))
    return 'cannot take an item parameter that is empty or contains "," or "="';
  return undefined;
}

export async function updateJavaJob(
  context: OperationContext,
  job: JavaJob,
  edit: JobEdit,
  { revision, dryRun }: { revision?: number; dryRun?: boolean },
): Promise<JobSettings> {
  const { jobName, paths } = job;
  for (;;) {
    const { configNode, settings: before } = await readJavaState(context, job);
    const settings = applyJobEdit(jobName, before, edit);
    const changed = differingFields(before, settings);
    const config = toJavaConfig(jobName, settings, context.now());
    const problem = changed.map((field) => javaProblem(field, settings, config)).findLast(Boolean);
    if (problem) throw unsupported(jobName, `Java ElasticJob ${problem}.`);
    if (changed.length === 0) return settings;
    if (revision !== undefined && revision !== configNode.stat.version + 1) throw staleRevision(jobName, revision);
    const fields = SHARED_FIELDS.filter((field) => changed.includes(settingOf(field)));
    const data = encodeConfig(Object.fromEntries(fields.map((field) => [field, config[field]])), configNode.data);
    if (dryRun || (await trySet(context.session, paths.config, data, configNode.stat.version))) return settings;
  }
}

export async function removeJavaJob({ session }: OperationContext, job: JavaJob): Promise<void> {
  if (job.instanceIds.length > 0) throw new ElasticJobError('CONFLICT', `Job "${job.jobName}": ${JAVA_INSTANCE_ALIVE}`);
  await removeTree(session, job.paths.root);
}
