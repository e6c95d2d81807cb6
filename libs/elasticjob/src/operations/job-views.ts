// Builds what operators see of a job from its nodes alone, so it works with no instance alive.
import type { ClusterNode } from '../cluster/cluster-node.js';
import { differingFields } from '../cluster/declaration.js';
import { declarationIn } from '../cluster/instance-data.js';
import { CLUSTER_NAME, jobPaths } from '../cluster/paths.js';
import { type StoredPlan, usablePlan } from '../cluster/plan-store.js';
import { decodeSettings, isPaused, timeZoneOf } from '../cluster/plan.js';
import { overdueAt } from '../execution/overdue.js';
import { liveReportSchema } from '../execution/run-report.js';
import { decodeIfReadable } from '../registry/stored.js';
import { cursorOf, describeRun, peekRecord, type ShardRecord } from '../shard/record.js';
import { describeError } from '../support/describe-error.js';
import { ElasticJobError } from '../support/errors.js';
import { allItems } from '../support/items.js';
import { sameJson } from '../support/same-json.js';
import { findJob, type JavaJob } from './java-job.js';
import { readJavaView } from './java-views.js';
import type { OperationContext } from './operation-context.js';
import type { JobDetail, JobStatus, JobSummary, ShardView } from './views.js';

/** A fire time that nobody has taken up is overdue at once when the job has no instance, and otherwise after this. */
const OVERDUE_AFTER = 60_000;
const OVERDUE_UNATTENDED_AFTER = 1000;

interface JobState {
  readonly stored: StoredPlan;
  /** Oldest first. */
  readonly members: ClusterNode[];
  readonly nodes: ReadonlyMap<string, ClusterNode>;
  readonly records: (ShardRecord | undefined)[];
  readonly now: number;
}

async function readState(
  context: OperationContext,
  stored: StoredPlan,
  memberIds?: readonly string[],
): Promise<JobState> {
  const { session } = context;
  const [ids = [], records, nodes] = await Promise.all([
    memberIds ?? session.children(jobPaths.instances(stored.jobName)),
    Promise.all(allItems(stored.plan.layout.total).map((item) => peekRecord(session, stored.paths.record(item)))),
    context.nodes(),
  ]);
  return {
    stored,
    members: [...nodes.values()].filter(({ id }) => ids.includes(id)),
    nodes,
    records,
    now: context.now(),
  };
}

function isRunning(record: ShardRecord | undefined, { nodes }: JobState): boolean {
  return record?.run?.owner !== undefined && nodes.has(record.run.owner);
}

function hasFailed(record: ShardRecord | undefined): boolean {
  return ['failed', 'timed-out', 'lost'].includes(record?.outcomes.at(-1)?.status ?? '');
}

function overdueSince(state: JobState): number | undefined {
  const { stored, members, records, now } = state;
  const { plan, timeline } = stored;
  if (isPaused(plan) || (members.length > 0 && members.every(({ data }) => !data.schedule))) return undefined;
  const before = now - (members.length > 0 ? OVERDUE_AFTER : OVERDUE_UNATTENDED_AFTER);
  let oldest: number | undefined;
  records.forEach((record, item) => {
    if (!record || isRunning(record, state) || (record.run?.notBefore ?? 0) > before) return;
    // A shard that is working off a backlog has not been abandoned.
    if (members.length > 0 && (record.outcomes.at(-1)?.finishedAt ?? 0) > before) return;
    const time = timeline.next(cursorOf(record, plan.layout), record.restedAt);
    if (time === undefined || timeline.dueAt(time) > before || plan.pausedItems.includes(item)) return;
    if (timeline.pauseAt(now) === undefined || timeline.pauseAt(timeline.dueAt(time)) === undefined)
      oldest = Math.min(oldest ?? time, time);
  });
  return oldest;
}

function summarize(state: JobState): JobSummary {
  const { stored, members, records, now } = state;
  const { plan, timeline } = stored;
  const { description, cron, fixedRateMilliseconds, fixedDelayMilliseconds, dependsOn, broadcast } = plan.settings;
  const runningShards = records.filter((record) => isRunning(record, state)).length;
  const failingShards = records.filter(hasFailed).length;
  const overdue = overdueSince(state);
  const paused = isPaused(plan);
  const statuses: [JobStatus, boolean][] = [
    ['overdue', overdue !== undefined],
    ['no-instances', members.length === 0],
    ['failing', failingShards > 0],
    ['paused', paused],
    ['running', runningShards > 0],
  ];
  const finished = records.reduce((last, record) => Math.max(last, record?.outcomes.at(-1)?.finishedAt ?? 0), 0);
  return {
    name: stored.jobName,
    runtime: 'node',
    typeName: plan.typeName,
    handler: plan.handler,
    description,
    status: statuses.find(([, applies]) => applies)?.[0] ?? 'ok',
    paused,
    cron,
    fixedRateMilliseconds,
    fixedDelayMilliseconds,
    timeZone: timeZoneOf(plan),
    shardingTotalCount: broadcast ? plan.layout.total : plan.settings.shardingTotalCount,
    dependsOn,
    instanceCount: members.length,
    runningShards,
    failingShards,
    nextFireTime: paused ? undefined : timeline.next(now, records[0]?.run ? undefined : records[0]?.restedAt),
    overdueSince: overdue,
    lastFinishedAt: finished || undefined,
  };
}

function unreadableJob(name: string, problem: string): JobSummary {
  const counts = { shardingTotalCount: 0, instanceCount: 0, runningShards: 0, failingShards: 0 };
  return {
    name,
    runtime: 'node',
    typeName: '',
    description: '',
    status: 'unreadable',
    paused: false,
    timeZone: 'UTC',
    dependsOn: [],
    problem,
    ...counts,
  };
}

async function summarizeJava(context: OperationContext, job: JavaJob): Promise<JobSummary> {
  try {
    return (await readJavaView(context, job)).summary;
  } catch (error) {
    if (!(error instanceof ElasticJobError)) throw error;
    return { ...unreadableJob(job.jobName, error.message), runtime: 'java' };
  }
}

export async function jobNames({ session }: OperationContext): Promise<string[]> {
  return ((await session.children('/')) ?? []).filter((name) => name !== CLUSTER_NAME).sort();
}

export async function listJobs(context: OperationContext): Promise<JobSummary[]> {
  const summarizeNamed = async (name: string): Promise<JobSummary | undefined> => {
    const { java, reading, memberIds } = await findJob(context.session, name);
    if (java) return summarizeJava(context, java);
    if (reading.plan ? reading.plan.removed : reading.fault === 'absent') return undefined;
    let stored: StoredPlan;
    try {
      stored = usablePlan(name, reading);
    } catch (error) {
      return unreadableJob(name, describeError(error).message);
    }
    return summarize(await readState(context, stored, memberIds));
  };
  return (await Promise.all((await jobNames(context)).map(summarizeNamed))).filter((job) => job !== undefined);
}

async function viewShards({ session }: OperationContext, state: JobState): Promise<ShardView[]> {
  const { stored, records, now } = state;
  const { jobName, plan, paths } = stored;
  const assignees = new Map(
    Object.entries(plan.assignment).flatMap(([id, items]) => items.map((item) => [item, id] as const)),
  );
  const pausedItems = new Set(plan.pausedItems);
  const view = async (record: ShardRecord | undefined, item: number): Promise<ShardView> => {
    const assignee = assignees.get(item);
    const shard = {
      item,
      parameter: plan.layout.parameters[item] ?? '',
      instanceId: state.members.some(({ id }) => id === assignee) ? assignee : undefined,
      paused: pausedItems.has(item),
      lastOutcome: record?.outcomes.at(-1),
    };
    if (!record?.run || !isRunning(record, state)) return { ...shard, state: record?.run ? 'waiting' : 'idle' };
    const info = describeRun({ jobName, incarnation: plan.incarnation, item }, record.run, record.token);
    const report = decodeIfReadable(liveReportSchema, (await session.get(paths.live(item)))?.data);
    const { progress, log } = report?.runId === info.id ? report : { progress: undefined, log: undefined };
    return {
      ...shard,
      state: 'running',
      run: { ...info, overdue: now >= overdueAt(stored, info.startedAt), progress, log },
    };
  };
  return Promise.all(records.map(view));
}

/** The newest member's declaration, if it is not the one in force. */
async function waitingDeclaration(
  { session }: OperationContext,
  { stored, members }: JobState,
): Promise<JobDetail['waitingDeclaration']> {
  const nodes = await Promise.all(members.map(({ id }) => session.get(`${jobPaths.instances(stored.jobName)}/${id}`)));
  const declarations = nodes.map((node) => declarationIn(node?.data ?? ''));
  const newest = declarations.at(-1);
  const settings = newest === undefined ? undefined : decodeSettings(newest);
  if (!settings || sameJson(settings, stored.plan.declared)) return undefined;
  return { settings, instanceIds: members.filter((_, index) => declarations[index] === newest).map(({ id }) => id) };
}

export async function describeJob(context: OperationContext, stored: StoredPlan): Promise<JobDetail> {
  const state = await readState(context, stored);
  const { settings, declared, revision, dependents, handler, nextLayout, postponedAt } = stored.plan;
  const [shards, waiting] = await Promise.all([viewShards(context, state), waitingDeclaration(context, state)]);
  const unsupported: Record<string, string> = {};
  if (!declared) unsupported.reset = 'The job is not declared in code.';
  if (handler === undefined && state.members.length > 0)
    unsupported.remove = 'A live instance declares the job in code.';
  if (!settings.cron && !settings.fixedRateMilliseconds) unsupported.backfill = 'The job has no cron or fixed rate.';
  return {
    ...summarize(state),
    settings,
    revision,
    declared,
    edited: declared ? differingFields(declared, settings) : [],
    waitingDeclaration: waiting,
    layoutChanging: nextLayout !== undefined || postponedAt !== undefined,
    leader: state.members[0]?.id,
    instanceIds: state.members.map(({ id }) => id),
    dependents,
    shards,
    unsupported,
  };
}
