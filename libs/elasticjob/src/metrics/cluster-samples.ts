import type { ResolvedMetricsOptions } from '../config/metrics-options.js';
import type { ObservedInstance } from '../history/observed-instance.js';
import { within } from '../history/within.js';
import type { JobStatus, JobSummary } from '../operations/views.js';
import type { Sample } from './samples.js';

const STATUSES: readonly JobStatus[] = ['unreadable', 'overdue', 'no-instances', 'failing', 'paused', 'running', 'ok'];
const FRESH_MILLISECONDS = 10_000;
const LIST_MILLISECONDS = 4_000;

/** What the whole namespace looks like. Read at a scrape, and left out when it cannot be read. */
export class ClusterSamples {
  private listing?: { readonly at: number; readonly jobs: Promise<JobSummary[] | undefined> };

  constructor(
    private readonly options: ResolvedMetricsOptions,
    private readonly instance: ObservedInstance,
  ) {}

  async statuses(): Promise<Sample[]> {
    const jobs = await this.jobs();
    if (!jobs) return [];
    return STATUSES.map((status) => ({
      labels: { status },
      value: jobs.filter((job) => job.status === status).length,
    }));
  }

  /** The longest overdue, up to the limit on jobs. */
  async overdue(): Promise<Sample[]> {
    const now = this.instance.clock.now();
    return ((await this.jobs()) ?? [])
      .filter(({ overdueSince }) => overdueSince !== undefined)
      .map(({ name, overdueSince }) => ({ labels: { job_name: name }, value: (now - overdueSince!) / 1_000 }))
      .sort((a, b) => b.value - a.value)
      .slice(0, this.options.maxJobs);
  }

  private async jobs(): Promise<JobSummary[] | undefined> {
    const { clock, engine } = this.instance;
    if (!(this.options.clusterWide ?? engine().status().oldest)) return undefined;
    if (!this.listing || clock.monotonic() - this.listing.at >= FRESH_MILLISECONDS) {
      const jobs = within(clock, LIST_MILLISECONDS, engine().operations.list()).catch(() => undefined);
      this.listing = { at: clock.monotonic(), jobs };
    }
    return this.listing.jobs;
  }
}
