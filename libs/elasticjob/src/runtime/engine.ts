import { isPaused, timeZoneOf } from '../cluster/plan.js';
import { checkMayJoin } from '../cluster/stamp.js';
import { checkStoredDependencies } from '../firing/dependency-check.js';
import { logEvent } from '../listener/event-log.js';
import { ClusterOperations } from '../operations/cluster-operations.js';
import type { JobOperations } from '../operations/job-operations.js';
import { ReplyLostError, type Session, SessionEndedError } from '../registry/registry.js';
import type { Cancel } from '../support/clock.js';
import { describeError } from '../support/describe-error.js';
import { ElasticJobError } from '../support/errors.js';
import { deferred, settlesWithin } from '../support/waiting.js';
import { Connection, type RegistryState } from './connection.js';
import type { EngineOptions } from './engine-options.js';
import type { Workload } from './job-definition.js';
import { join } from './join.js';
import { ProcessState } from './process-state.js';
import type { Worker } from './worker.js';

const REJOIN_DELAYS = [0, 200, 500, 1000, 2000];
/** After the grace period: how long aborted handlers get to return, and then how long outcomes get to be stored. */
const UNWIND_TIME = 2000;
const FLUSH_TIME = 2000;

export interface EngineStatus {
  readonly registry: RegistryState;
  readonly instanceId?: string;
  readonly oldest: boolean;
  /** By job name. */
  readonly ownedShards: Map<string, number>;
}

/** One instance of the scheduler, with no framework around it. Until it is started it is only a client. */
export class Engine {
  readonly operations: JobOperations;
  private readonly connection: Connection;
  private readonly stoppedLocally = new Set<string>();
  private readonly firstJoin = deferred();
  private state?: ProcessState;
  private worker?: Worker;
  private cancelRejoin?: Cancel;
  private stopped?: Promise<void>;

  constructor(private readonly options: EngineOptions) {
    this.connection = new Connection(options, {
      onEvent: (event) => this.worker?.onSessionEvent(event),
      onEnded: () => this.sessionEnded(),
    });
    this.operations = new ClusterOperations(this.connection, options, () => this.worker?.scope.clockOffset);
    options.events.events$.subscribe((event) => logEvent(options.logger, event));
  }

  /** Finds out whether this instance could join, and runs nothing. */
  connect(): Promise<void> {
    return this.connection.use((session) => checkMayJoin(session, this.options.environment));
  }

  session(): Promise<Session> {
    return this.connection.use((session) => Promise.resolve(session));
  }

  /** Joins the cluster. From then on the instance rejoins by itself, whatever happens to its session. */
  async start(workload: Workload): Promise<void> {
    if (this.stopped) return;
    const missing = await this.connection
      .use((session) => checkStoredDependencies(session, workload.jobs))
      .catch((error: unknown) => {
        if (!this.stopped) throw error;
      });
    if (this.stopped) return;
    for (const name of missing ?? []) {
      this.options.logger.warn(
        `dependsOn names "${name}", but there is no such job. Its dependents wait until there is.`,
      );
    }
    this.state = new ProcessState(this.options, workload, this.stoppedLocally);
    await this.join(this.state, 0, true);
    await this.firstJoin.promise;
    if (!this.stopped) for (const { name } of workload.jobs) this.logSchedule(name);
  }

  /** Hands over idle shards at once, lets runs finish within the grace period, and closes the session. */
  stop(): Promise<void> {
    return (this.stopped ??= this.drain());
  }

  status(): EngineStatus {
    const { worker } = this;
    const runners = [...(worker?.runners ?? [])];
    const connected = this.connection.state === 'connected';
    return {
      registry: connected && this.state && !worker ? 'connecting' : this.connection.state,
      instanceId: worker?.scope.instanceId,
      oldest: worker?.isOldest ?? false,
      ownedShards: new Map(runners.map(([name, { incarnation }]) => [name, incarnation?.ownedCount ?? 0])),
    };
  }

  nextFireTime(jobName: string): number | undefined {
    const stored = this.worker?.runners.get(jobName)?.incarnation?.stored;
    return stored?.timeline.next(this.options.clock.now());
  }

  setLocallyStopped(jobName: string, stopped: boolean): void {
    if (stopped) this.stoppedLocally.add(jobName);
    else this.stoppedLocally.delete(jobName);
    this.worker?.runners.get(jobName)?.update();
  }

  /** At boot a refusal is final. Later every failure is tried again. */
  private async join(state: ProcessState, failures: number, atBoot = false): Promise<void> {
    let session: Session | undefined;
    try {
      const joined = (session = await this.connection.session());
      const worker = await join(joined, state, () => this.connection.abandon(joined));
      if (this.stopped || !this.connection.holds(joined)) {
        worker.end();
        throw new SessionEndedError();
      }
      this.worker = worker;
      void worker.ready.then(() => worker.scope.ended || this.firstJoin.resolve());
    } catch (error) {
      if (session) this.connection.abandon(session);
      if (this.stopped) return;
      if (atBoot && error instanceof ElasticJobError) throw error;
      const interrupted = error instanceof SessionEndedError || error instanceof ReplyLostError;
      if (!interrupted && failures % 10 === 0)
        this.options.logger.error(`Cannot join the cluster, and will keep trying. ${describeError(error).message}`);
      this.rejoinLater(state, failures + 1);
    }
  }

  private sessionEnded(): void {
    const { state, worker } = this;
    this.worker = undefined;
    worker?.end();
    if (state && worker && !this.stopped) this.rejoinLater(state, 0);
  }

  private rejoinLater(state: ProcessState, failures: number): void {
    const delay = REJOIN_DELAYS[Math.min(failures, REJOIN_DELAYS.length - 1)]!;
    this.cancelRejoin = this.options.clock.after(delay, () => void this.join(state, failures));
  }

  private async drain(): Promise<void> {
    const { clock, logger, shutdownGraceMilliseconds } = this.options;
    const runs = this.state?.runs;
    this.cancelRejoin?.();
    this.firstJoin.resolve();
    this.worker?.beginStop();
    if (runs) {
      const deadline = clock.monotonic() + shutdownGraceMilliseconds;
      const finished = (): Promise<boolean> =>
        settlesWithin(clock, Math.max(0, deadline - clock.monotonic()), runs.empty());
      const flushed = (): Promise<boolean> =>
        settlesWithin(clock, FLUSH_TIME, this.worker?.flush() ?? Promise.resolve());
      const mayWait = (): boolean => !!this.worker?.scope.session.hasLease() && clock.monotonic() < deadline;
      // Storing the last outcomes can complete a firing, whose hook is a run again.
      while (await finished()) {
        // A claim that is still on its way when the session closes would count as a lost run.
        if (!(await flushed()) && mayWait()) continue;
        if (runs.labels.length === 0) break;
      }
      if (runs.labels.length > 0) {
        logger.warn(`The grace period of ${shutdownGraceMilliseconds} ms is over. Aborting ${runs.labels.join(', ')}.`);
        runs.abortAll('shutdown');
        if (!(await settlesWithin(clock, UNWIND_TIME, runs.empty())))
          logger.error(`Stopping without ${runs.labels.join(', ')}, which did not return.`);
        await flushed();
      }
      runs.close();
    }
    await this.connection.close();
    this.options.events.complete();
  }

  private logSchedule(jobName: string): void {
    const plan = this.worker?.runners.get(jobName)?.incarnation?.stored.plan;
    if (!plan) return;
    const timeZone = timeZoneOf(plan);
    const { shardingTotalCount, broadcast, fixedDelayMilliseconds, dependsOn } = plan.settings;
    const next = this.nextFireTime(jobName);
    let when = dependsOn.length > 0 ? `runs after ${dependsOn.join(' and ')}` : 'runs when triggered';
    if (isPaused(plan)) when = 'paused';
    else if (!this.options.schedule) when = 'runs when triggered, as the schedule is off';
    else if (fixedDelayMilliseconds) when = `runs ${fixedDelayMilliseconds} ms after each run`;
    else if (next !== undefined) when = `next fire time ${new Date(next).toISOString()}`;
    const shards = broadcast
      ? 'a shard per instance'
      : `${shardingTotalCount} shard${shardingTotalCount === 1 ? '' : 's'}`;
    this.options.logger.log(`Job "${jobName}": ${shards}, zone ${timeZone}, ${when}`);
  }
}
