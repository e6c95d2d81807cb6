import type { Observable } from 'rxjs';
import { changeNodeData, withJobStopped } from '../cluster/own-node.js';
import { type PlanReading, readPlan, type StoredPlan, usablePlan } from '../cluster/plan-store.js';
import { jobNameProblem, nodeNameProblem } from '../config/job-name.js';
import { applyJobEdit, checkJobName, type JobEdit } from '../config/job-options.js';
import type { JobSettings } from '../config/job-settings.js';
import type { HistoryQuery, HistoryReader, HistoryRow, Page } from '../history/history.js';
import type { ElasticJobEvent } from '../listener/events.js';
import type { Session } from '../registry/registry.js';
import type { Connection } from '../runtime/connection.js';
import type { EngineOptions } from '../runtime/engine-options.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { ElasticJobError } from '../support/errors.js';
import { awaitResult } from './await-result.js';
import { cancelRequest, cancelRuns } from './cancellation.js';
import { checkOptions } from './check-options.js';
import { dumpJob } from './dump.js';
import { changeSettings, declaredAgain, removeFromCluster, setPaused, upsertJob } from './edits.js';
import { listInstances } from './instance-views.js';
import {
  type Backfill,
  type BackfillOptions,
  JobOperations,
  type JobReference,
  type TriggerHandle,
  type TriggerOptions,
} from './job-operations.js';
import { removeJavaJob, setJavaPaused, triggerJavaJob, updateJavaJob } from './java-edits.js';
import { findJob, JAVA_UNSUPPORTED, type JavaJob, unsupported } from './java-job.js';
import { readJavaView } from './java-views.js';
import { describeJob, jobNames, listJobs } from './job-views.js';
import { checkItems, invalid, OperationContext } from './operation-context.js';
import { recentHistory } from './recent-history.js';
import {
  checkTrigger,
  fireTimesBetween,
  isComplete,
  listQueued,
  outcomesOf,
  type StoredTrigger,
  storeTriggers,
} from './triggers.js';
import type { InstanceView, JobDetail, JobSummary, QueuedRequest } from './views.js';

const DETAIL_CHARACTERS = 2000;

type Upsert = { handler: string } & JobEdit;

/** What an operation does with a job that Java ElasticJob runs, or the reason why it cannot. */
type ForJava<Result> = ((context: OperationContext, job: JavaJob) => Promise<Result>) | string;

/** The operations, carried out on the registry alone: no instance needs to be alive, or to be asked. */
export class ClusterOperations extends JobOperations {
  readonly events$: Observable<ElasticJobEvent>;
  readonly historyReader: HistoryReader | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly options: EngineOptions,
    private readonly knownClockOffset: () => number | undefined,
    private readonly actor: string = 'application',
  ) {
    super();
    this.events$ = options.events.events$;
    this.historyReader = options.historyReader;
  }

  as(actor: string): JobOperations {
    return new ClusterOperations(this.connection, this.options, this.knownClockOffset, actor);
  }

  list(): Promise<JobSummary[]> {
    return this.use(listJobs);
  }

  get(job: JobReference): Promise<JobDetail> {
    return this.withPlan(job, async (context, java) => (await readJavaView(context, java)).detail, describeJob);
  }

  instances(): Promise<InstanceView[]> {
    return this.use(listInstances);
  }

  async history(job?: JobReference, query: Omit<HistoryQuery, 'jobName'> = {}): Promise<Page<HistoryRow>> {
    if (this.historyReader)
      return this.historyReader.runs({ ...query, jobName: job === undefined ? undefined : this.nameOf(job) });
    if (job !== undefined) return recentHistory([await this.get(job)], query);
    return this.use(async (context) => {
      const readings = await Promise.all((await jobNames(context)).map((name) => readPlan(context.session, name)));
      return recentHistory(
        await Promise.all(readings.flatMap((reading) => (reading.plan ? describeJob(context, reading) : []))),
        query,
      );
    });
  }

  async trigger(job: JobReference, options: TriggerOptions = {}): Promise<TriggerHandle> {
    checkOptions('trigger', options);
    const forJava: ForJava<TriggerHandle> = async (context, java) => {
      const handle = await triggerJavaJob(context, java, options);
      this.audit('trigger', java.jobName, { id: handle.id });
      return handle;
    };
    return this.withPlan(job, forJava, async (context, stored) => {
      checkTrigger(stored, options);
      const [trigger] = await storeTriggers(context, stored, options, this.actor);
      this.audit('trigger', stored.jobName, { ...options, id: trigger!.id });
      return this.handle(stored.jobName, trigger!);
    });
  }

  async backfill(job: JobReference, options: BackfillOptions): Promise<Backfill> {
    checkOptions('backfill', options);
    return this.withPlan(job, JAVA_UNSUPPORTED.backfill, async (context, stored) => {
      checkTrigger(stored, options);
      const times = fireTimesBetween(stored, options);
      const triggers = options.dryRun ? [] : await storeTriggers(context, stored, options, this.actor, times);
      if (!options.dryRun) this.audit('backfill', stored.jobName, options);
      return {
        fireTimes: times.map((time) => new Date(time)),
        triggers: triggers.map((trigger) => this.handle(stored.jobName, trigger)),
      };
    });
  }

  queued(job: JobReference): Promise<QueuedRequest[]> {
    return this.withPlan(job, () => Promise.resolve([]), listQueued);
  }

  outcomes(job: JobReference, requestId: string): Promise<{ complete: boolean; outcomes: ShardOutcome[] }> {
    return this.withPlan(job, JAVA_UNSUPPORTED.outcomes, async ({ session }, stored) => ({
      complete: await isComplete(session, stored, requestId),
      outcomes: await outcomesOf(session, stored, requestId),
    }));
  }

  async cancel(job: JobReference, options: { items?: number[]; requestId?: string } = {}): Promise<number> {
    checkOptions('cancel', options);
    return this.withPlan(job, JAVA_UNSUPPORTED.cancel, async (context, stored) => {
      const { items, requestId } = options;
      if (items && requestId !== undefined)
        throw invalid(stored.jobName, 'cancel takes items or a requestId, not both.');
      const recorded = (outcome: ShardOutcome): void => this.options.events.emit({ type: 'run-finished', outcome });
      const count = await (requestId === undefined
        ? cancelRuns(context, stored, checkItems(stored, items))
        : cancelRequest(context, stored, requestId, recorded));
      this.audit('cancel', stored.jobName, options);
      return count;
    });
  }

  pause(job: JobReference, options: { items?: number[] } = {}): Promise<void> {
    return this.setJobPaused(job, true, options);
  }

  resume(job: JobReference, options: { items?: number[] } = {}): Promise<void> {
    return this.setJobPaused(job, false, options);
  }

  pauseInstance(instanceId: string, options: { job?: JobReference } = {}): Promise<void> {
    return this.setInstancePaused('pauseInstance', instanceId, options, true);
  }

  resumeInstance(instanceId: string, options: { job?: JobReference } = {}): Promise<void> {
    return this.setInstancePaused('resumeInstance', instanceId, options, false);
  }

  async update(
    job: JobReference,
    edit: JobEdit,
    options: { revision?: number; dryRun?: boolean } = {},
  ): Promise<JobSettings> {
    checkOptions('update', options);
    return this.change(
      options.dryRun ? undefined : 'update',
      job,
      edit,
      (context, java) => updateJavaJob(context, java, edit, options),
      (context, name) => changeSettings(context, name, ({ settings }) => applyJobEdit(name, settings, edit), options),
    );
  }

  reset(job: JobReference, fields?: (keyof JobSettings)[]): Promise<JobSettings> {
    return this.change('reset', job, { fields }, JAVA_UNSUPPORTED.reset, (context, name) =>
      changeSettings(context, name, (plan) => declaredAgain(name, plan, fields)),
    );
  }

  async upsert(job: string | ({ name: string } & Upsert), options?: Upsert): Promise<void> {
    const { name, handler, ...edit } = typeof job === 'string' ? { ...options!, name: job } : job;
    checkJobName(name);
    await this.change('upsert', name, { handler, ...edit }, JAVA_UNSUPPORTED.upsert, (context) =>
      upsertJob(context, name, handler, edit, this.options),
    );
  }

  remove(job: JobReference): Promise<void> {
    return this.change('remove', job, {}, removeJavaJob, removeFromCluster);
  }

  async dump(job: JobReference): Promise<Record<string, string>> {
    const name = this.nameOf(job);
    return this.connection.use((session) => dumpJob(session, name));
  }

  private async setJobPaused(job: JobReference, paused: boolean, options: { items?: number[] }): Promise<void> {
    const operation = paused ? 'pause' : 'resume';
    checkOptions(operation, options);
    return this.change(
      operation,
      job,
      options,
      (context, java) => setJavaPaused(context, java, paused, options.items),
      (context, name) => setPaused(context, name, paused, options.items),
    );
  }

  private async setInstancePaused(
    operation: 'pauseInstance' | 'resumeInstance',
    instanceId: string,
    options: { job?: JobReference },
    paused: boolean,
  ): Promise<void> {
    checkOptions(operation, options);
    const { job } = options;
    return this.use(async (context) => {
      const jobName = job === undefined ? undefined : (await context.plan(this.nameOf(job))).jobName;
      const found =
        typeof instanceId === 'string' &&
        !nodeNameProblem(instanceId) &&
        (await changeNodeData(context.session, instanceId, (data) =>
          jobName === undefined ? { ...data, paused } : withJobStopped(data, jobName, paused),
        ));
      if (!found) throw new ElasticJobError('INSTANCE_NOT_FOUND', `There is no live instance "${instanceId}".`);
      this.audit(operation, jobName, { instanceId });
    });
  }

  private handle(jobName: string, { id, scheduledTime }: StoredTrigger): TriggerHandle {
    return {
      id,
      scheduledTime: new Date(scheduledTime),
      result: ({ signal } = {}) => awaitResult(this.connection, this.options.clock, jobName, id, signal),
    };
  }

  private nameOf(job: JobReference): string {
    const name = typeof job === 'function' ? this.options.nameOfClass?.(job) : job;
    if (typeof name === 'string' && !jobNameProblem(name)) return name;
    const problem =
      typeof job === 'function'
        ? `The class ${job.name} declares no single job. Give the job's name.`
        : `There is no job named ${JSON.stringify(job)}.`;
    throw new ElasticJobError('JOB_NOT_FOUND', problem);
  }

  private use<Result>(work: (context: OperationContext) => Promise<Result>): Promise<Result> {
    return this.connection.use(async (session) => work(await this.open(session)));
  }

  private open(session: Session): Promise<OperationContext> {
    return OperationContext.open(session, this.knownClockOffset(), this.options.random);
  }

  private byRuntime<Result>(
    name: string,
    forJava: ForJava<Result>,
    work: (context: OperationContext, reading: PlanReading) => Promise<Result>,
  ): Promise<Result> {
    return this.connection.use(async (session) => {
      const [context, { java, reading }] = await Promise.all([this.open(session), findJob(session, name)]);
      if (!java) return work(context, reading);
      if (typeof forJava === 'string') throw unsupported(name, forJava);
      return forJava(context, java);
    });
  }

  private async withPlan<Result>(
    job: JobReference,
    forJava: ForJava<Result>,
    work: (context: OperationContext, stored: StoredPlan) => Promise<Result>,
  ): Promise<Result> {
    const name = this.nameOf(job);
    return this.byRuntime(name, forJava, (context, reading) => work(context, usablePlan(name, reading)));
  }

  private async change<Result>(
    operation: string | undefined,
    job: JobReference,
    detail: object,
    forJava: ForJava<Result>,
    work: (context: OperationContext, name: string) => Promise<Result>,
  ): Promise<Result> {
    const name = this.nameOf(job);
    const result = await this.byRuntime(name, forJava, (context) => work(context, name));
    if (operation) this.audit(operation, name, detail);
    return result;
  }

  private audit(operation: string, jobName: string | undefined, detail: object): void {
    const text = JSON.stringify(detail);
    this.options.events.emit({
      type: 'operation',
      operation,
      actor: this.actor,
      jobName,
      detail: text === '{}' ? undefined : text.slice(0, DETAIL_CHARACTERS),
    });
  }
}
