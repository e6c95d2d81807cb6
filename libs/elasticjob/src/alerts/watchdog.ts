import type { ResolvedAlertOptions } from '../config/alert-options.js';
import type { ObservedInstance } from '../history/observed-instance.js';
import { within } from '../history/within.js';
import type { JobSummary } from '../operations/views.js';
import { describeError } from '../support/describe-error.js';
import type { AlertKind } from './alert.js';
import { WHOLE_JOB } from './incident.js';
import type { Incidents } from './incidents.js';

const LIST_MILLISECONDS = 30_000;

/** Finds what no event can tell: jobs that nobody runs, and a registry that stays away. */
export class Watchdog {
  /** As last known. While the registry is away, the one that was oldest speaks for the cluster. */
  private oldest = false;
  private failedLooks = 0;
  private desertedSince = new Map<string, number>();

  constructor(
    private readonly options: ResolvedAlertOptions,
    private readonly incidents: Incidents,
    private readonly instance: ObservedInstance,
  ) {}

  async look(): Promise<void> {
    const { clock } = this.instance;
    const engine = this.instance.engine();
    const { registry, oldest } = engine.status();
    if (registry === 'connected') this.oldest = oldest;
    if (registry === 'stopped' || !(this.options.watchdog ?? this.oldest)) return this.desertedSince.clear();
    try {
      const jobs = await within(clock, LIST_MILLISECONDS, engine.operations.list());
      await this.incidents.watch();
      this.failedLooks = 0;
      this.incidents.clear(['registry-unreachable'], undefined);
      // Java ElasticJob's jobs are its own application's to watch.
      this.judge(jobs.filter(({ runtime }) => runtime !== 'java'));
    } catch (error) {
      const { message } = describeError(error);
      const state = engine.status().registry;
      if (state === 'connected') this.instance.logger.warn(`The alert watchdog could not list the jobs: ${message}`);
      else if (state !== 'stopped' && ++this.failedLooks > 1) {
        const detail = `${this.instance.events.instanceId || 'The watchdog'} cannot reach ZooKeeper: ${message}`;
        this.incidents.report({ kind: 'registry-unreachable', item: WHOLE_JOB, detail });
      }
    }
  }

  private judge(jobs: readonly JobSummary[]): void {
    const now = this.instance.clock.monotonic();
    const desertedSince = new Map<string, number>();
    for (const job of jobs) {
      const unreadable = job.status === 'unreadable';
      this.set('unreadable', job, unreadable && (job.problem ?? 'No cause is known.'));
      if (unreadable) continue;
      if (job.instanceCount > 1) this.set('single-instance', job, false);

      const overdue =
        job.overdueSince !== undefined && `Its firing of ${new Date(job.overdueSince).toISOString()} has not started.`;
      if (job.instanceCount > 0 || job.paused) {
        this.set('no-instances', job, false);
        this.set('not-firing', job, overdue);
        continue;
      }
      const since = this.desertedSince.get(job.name) ?? now;
      desertedSince.set(job.name, since);
      if (overdue || now - since >= this.options.instanceGraceMilliseconds) {
        this.set('no-instances', job, `No live instance can run it. ${overdue || ''}`.trim());
      }
    }
    this.desertedSince = desertedSince;
    this.incidents.keepOnly(new Set(jobs.map(({ name }) => name)));
  }

  private set(kind: AlertKind, { name }: JobSummary, detail: string | false): void {
    if (detail === false) this.incidents.clear([kind], name);
    else this.incidents.report({ kind, jobName: name, item: WHOLE_JOB, detail });
  }
}
