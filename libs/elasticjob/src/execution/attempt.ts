import type { LiveJob } from '../cluster/live-job.js';
import { timeZoneOf } from '../cluster/plan.js';
import { isLocalProp } from '../config/local-props.js';
import { putNode, removeNode } from '../registry/nodes.js';
import type { RunInfo } from '../shard/outcome.js';
import type { Run } from '../shard/record.js';
import type { Ending } from '../shard/transitions.js';
import type { Cancel } from '../support/clock.js';
import { describeError } from '../support/describe-error.js';
import { ElasticJobError } from '../support/errors.js';
import { deferred, type Deferred } from '../support/waiting.js';
import { type ContextPorts, createContext, type LogLevel, taskIdOf } from './create-context.js';
import type { RunControl } from './job-handler.js';
import type { LocalRun } from './local-runs.js';
import { ABORT_ALLOWANCE, overdueAt } from './overdue.js';
import { RunReport } from './run-report.js';
import { type AbortKind, JobAbortedError, type ShardingContext } from './sharding-context.js';

/** The least time between two writes of one run's progress and log. */
const PUBLISH_INTERVAL = 1000;

const ABORT_MESSAGES: Record<AbortKind, string> = {
  timeout: 'The run took longer than timeoutMilliseconds',
  cancelled: 'The run was cancelled',
  replaced: 'The next firing replaces this run',
  shutdown: 'This instance is stopping',
  'lease-lost': 'This instance lost the registry, so the shard may move',
};

/** One start of a handler, under a claim that its shard holds. */
export class Attempt implements LocalRun, ContextPorts, RunControl {
  private aborted?: { readonly kind: AbortKind; readonly at: number };
  /** Exists once the handler has read `signal`. */
  private controller?: AbortController;
  private interrupted?: Deferred;
  private report?: RunReport;
  private phase: 'preparing' | 'running' | 'over' = 'preparing';
  /** When the handler was called, until a sweep has passed that on. */
  private calledAt?: number;
  private publishedAt?: number;
  private publishing?: Promise<unknown>;
  private overdueAt?: number;
  private reportedOverdue = false;

  constructor(
    private readonly job: LiveJob,
    readonly info: RunInfo,
    readonly run: Run,
    /** Resolves to false when the claim is no longer this attempt's. */
    private readonly writeCheckpoint: (checkpoint: unknown) => Promise<boolean>,
  ) {}

  get label(): string {
    return `${this.job.name} shard ${this.info.shardingItem}`;
  }

  get log(): string | undefined {
    return this.report?.log;
  }

  /** Never rejects. Resolves only once the handler has returned, aborted or not. */
  async execute(prepare: Promise<void> | undefined): Promise<Ending> {
    const { scope } = this.job.host;
    const began = scope.now();
    if (prepare && !this.aborted) await Promise.race([prepare, (this.interrupted = deferred()).promise]);
    const early = this.aborted?.kind;
    if (early === 'cancelled' || early === 'replaced') return { kind: early };
    // Nothing may come between this check and the call.
    if (early || !scope.session.hasLease()) return { kind: 'unstarted' };

    this.phase = 'running';
    this.calledAt = prepare ? scope.now() : began;
    const { timeoutMilliseconds } = this.job.stored.plan.settings;
    let cancelTimeout: Cancel | undefined;
    if (timeoutMilliseconds) cancelTimeout = scope.clock.after(timeoutMilliseconds, () => this.abort('timeout'));
    let ending: Ending;
    try {
      scope.events.emit({ type: 'run-started', run: this.info });
      await this.job.handler(this.createContext(), this);
      ending = { kind: this.heededAbort() ?? 'succeeded', began, at: scope.now() };
    } catch (thrown) {
      const [kind, error, at] = [this.heededAbort(), describeError(thrown), scope.now()];
      const retryable = (thrown as { retryable?: unknown } | undefined)?.retryable !== false;
      ending = kind ? { kind, error, began, at } : { kind: 'failed', retryable, error, began, at };
    }
    cancelTimeout?.();
    this.phase = 'over';
    if (this.publishedAt !== undefined) this.withdrawReport();
    return ending;
  }

  abort(kind: AbortKind): void {
    if (this.aborted || this.phase === 'over') return;
    this.aborted = { kind, at: this.job.host.scope.clock.monotonic() };
    this.interrupted?.resolve();
    this.controller?.abort(new JobAbortedError(kind, ABORT_MESSAGES[kind]));
  }

  sweep(): void {
    if (this.phase === 'over') return;
    const { scope } = this.job.host;
    if (this.calledAt !== undefined) this.job.runLasts(this.info.shardingItem, this.calledAt);
    this.calledAt = undefined;
    const monotonic = scope.clock.monotonic();
    if (this.report?.changed && !this.publishing && monotonic - (this.publishedAt ?? -Infinity) >= PUBLISH_INTERVAL) {
      this.publishedAt = monotonic;
      this.publishReport(this.report);
    }
    const running = scope.now() - this.info.startedAt;
    const ignoresAbort = this.aborted && monotonic - this.aborted.at > ABORT_ALLOWANCE;
    this.overdueAt ??= overdueAt(this.job.stored, this.info.startedAt);
    if (!this.reportedOverdue && (ignoresAbort || scope.now() >= this.overdueAt)) {
      this.reportedOverdue = true;
      const cause = ignoresAbort
        ? `, though it was aborted (${this.aborted!.kind}). It keeps its shard until it returns`
        : '';
      this.job.report(
        'overdue',
        `The run has been going for ${Math.round(running / 1000)} s${cause}.`,
        this.info.shardingItem,
      );
    }
  }

  readSignal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      const kind = this.aborted?.kind;
      if (kind) this.controller.abort(new JobAbortedError(kind, ABORT_MESSAGES[kind]));
    }
    return this.controller.signal;
  }

  writeLog(level: LogLevel, text: string): void {
    this.ensureReport().write(level, text);
  }

  showProgress(done: number, total: number, message?: string): void {
    this.ensureReport().showProgress(done, total, message);
  }

  async storeCheckpoint(checkpoint: unknown): Promise<void> {
    if (this.phase === 'running' && (await this.writeCheckpoint(checkpoint))) return;
    this.abort('lease-lost');
    throw new ElasticJobError('CLAIM_LOST', `The checkpoint was not saved: this run no longer holds ${this.label}.`);
  }

  shouldYield(): boolean {
    const { job, info } = this;
    if (this.aborted) {
      // Stopping for an abort is heeding it, as reading the signal is.
      this.readSignal();
      return true;
    }
    const { plan, timeline } = job.stored;
    const pause = timeline.pauseAt(job.host.scope.now(), info.shardingItem);
    // A trigger that was made during a pause is meant to run in it.
    const pausedSince = pause !== undefined && timeline.pauseAt(this.run.slot.dueAt, info.shardingItem) === undefined;
    return pausedSince || plan.nextLayout !== undefined || plan.removed || !job.owns(info.shardingItem);
  }

  guardProcessGroup(processGroupId: number): () => void {
    return this.job.host.scope.session.guardProcessGroup(processGroupId);
  }

  /** A handler that never looked at `signal` did all its work, and must not be run again as if it had not. */
  private heededAbort(): AbortKind | undefined {
    return this.controller && this.aborted?.kind;
  }

  private createContext(): ShardingContext {
    const { job, info, run } = this;
    const { plan } = job.stored;
    const storedProps = Object.entries(plan.settings.props).filter(([key]) => !isLocalProp(key));
    const values = {
      jobName: job.name,
      taskId: taskIdOf(job.name, [info.shardingItem], info.instanceId),
      shardingTotalCount: info.shardingTotalCount,
      jobParameter: run.slot.parameter ?? plan.settings.jobParameter,
      shardingItem: info.shardingItem,
      shardingParameter: plan.layout.parameters[info.shardingItem] ?? '',
      props: { ...Object.fromEntries(storedProps), ...job.code.localProps },
      scheduledTime: new Date(info.scheduledTime),
      timeZone: timeZoneOf(plan),
      attempt: info.attempt,
      source: info.source,
      fencingToken: info.fencingToken,
      // A copy, so that a handler that changes it does not change what the record holds.
      checkpoint: run.checkpoint === undefined ? undefined : (JSON.parse(JSON.stringify(run.checkpoint)) as unknown),
    };
    return createContext(values, this);
  }

  private ensureReport(): RunReport {
    return (this.report ??= new RunReport(this.job.host.logger, this.label));
  }

  private publishReport(report: RunReport): void {
    const { scope } = this.job.host;
    const { paths } = this.job.stored;
    const data = JSON.stringify(report.take(this.info.id));
    this.publishing = putNode(scope.session, paths.live(this.info.shardingItem), data, { below: paths.root })
      .catch((error) => scope.reportFailure(error, this.job.name))
      .finally(() => (this.publishing = undefined));
  }

  private withdrawReport(): void {
    const { scope } = this.job.host;
    const path = this.job.stored.paths.live(this.info.shardingItem);
    removeNode(scope.session, path).catch((error) => scope.reportFailure(error, this.job.name));
  }
}
