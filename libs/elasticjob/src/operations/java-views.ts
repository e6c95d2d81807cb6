// What operators see of a job that Java ElasticJob runs.
import { applyWhatFits, SHARED_FIELDS } from '../compat/config-fields.js';
import type { JavaConfig } from '../compat/config-node.js';
import { isJobDisabled, type JavaTree, readJavaTree } from '../compat/java-tree.js';
import { defaultJobSettings } from '../config/job-options.js';
import type { JobSettings } from '../config/job-settings.js';
import type { RegistryNode } from '../registry/registry.js';
import { createSchedule } from '../schedule/create-schedule.js';
import { ElasticJobError } from '../support/errors.js';
import { allItems } from '../support/items.js';
import { JAVA_UNSUPPORTED, type JavaJob } from './java-job.js';
import type { OperationContext } from './operation-context.js';
import type { JobDetail, JobStatus, JobSummary, ShardView } from './views.js';

export const NO_JAVA_INSTANCE = 'No Java instance is alive, and Java ElasticJob does not keep a trigger for later.';
export const JAVA_INSTANCE_ALIVE = 'A live Java instance runs the job.';

export interface JavaState extends JavaTree {
  readonly configNode: RegistryNode;
  readonly config: JavaConfig;
  /** Without the values that mean nothing here, such as a strategy of the Java application's own. */
  readonly settings: JobSettings;
}

export async function readJavaState({ session }: OperationContext, { jobName, paths }: JavaJob): Promise<JavaState> {
  const tree = await readJavaTree(session, paths);
  const { configNode, config } = tree;
  if (!configNode || !config)
    throw new ElasticJobError('CONFLICT', `${paths.config} is missing, or is not a config of Java ElasticJob.`);
  const { settings } = applyWhatFits(jobName, defaultJobSettings(), config, SHARED_FIELDS);
  return { ...tree, configNode, config, settings };
}

export async function readJavaView(
  context: OperationContext,
  job: JavaJob,
): Promise<{ summary: JobSummary; detail: JobDetail }> {
  const { session } = context;
  const { jobName, paths, instanceIds } = job;
  const [state, root, leader] = await Promise.all([
    readJavaState(context, job),
    session.get(paths.root),
    session.get(paths.leader),
  ]);
  const { settings } = state;
  const live = (id: string | undefined): string | undefined => instanceIds.find((known) => known === id);
  const viewShard = async (item: number): Promise<ShardView> => {
    const shard = state.shards.get(item);
    const running = shard && instanceIds.length > 0 && (await session.exists(paths.shard(item, 'running')));
    return {
      item,
      parameter: settings.shardingItemParameters[item] ?? '',
      instanceId: live(shard?.owner?.data),
      paused: shard?.disabled ?? false,
      state: running ? 'running' : 'idle',
    };
  };
  const shards = await Promise.all(allItems(settings.shardingTotalCount).map(viewShard));
  const runningShards = shards.filter((shard) => shard.state === 'running').length;
  const paused = isJobDisabled(state);
  const statuses: [JobStatus, boolean][] = [
    ['no-instances', instanceIds.length === 0],
    ['paused', paused],
    ['running', runningShards > 0],
  ];
  // With no zone in its config Java uses its JVM's, so the next fire time is not known.
  const { timeZone } = settings;
  const schedule = timeZone === undefined || paused ? undefined : createSchedule({ ...settings, timeZone });
  const summary: JobSummary = {
    name: jobName,
    runtime: 'java',
    typeName: root?.data ?? '',
    description: settings.description,
    status: statuses.find(([, applies]) => applies)?.[0] ?? 'ok',
    paused,
    cron: state.config.cron,
    timeZone: timeZone ?? 'UTC',
    shardingTotalCount: state.config.shardingTotalCount,
    dependsOn: [],
    instanceCount: instanceIds.length,
    runningShards,
    failingShards: 0,
    nextFireTime: schedule?.next(context.now()),
  };
  const detail: JobDetail = {
    ...summary,
    settings,
    revision: state.configNode.stat.version + 1,
    edited: [],
    layoutChanging: state.shards.size > 0 && state.shards.size !== settings.shardingTotalCount,
    leader: live(leader?.data),
    instanceIds,
    dependents: [],
    shards,
    unsupported: {
      ...JAVA_UNSUPPORTED,
      ...(instanceIds.length > 0 ? { remove: JAVA_INSTANCE_ALIVE } : { trigger: NO_JAVA_INSTANCE }),
    },
  };
  return { summary, detail };
}
