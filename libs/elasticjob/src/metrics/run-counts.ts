import type { OutcomeStatus, ShardOutcome } from '../shard/outcome.js';
import { OTHER_JOBS, type Sample } from './samples.js';

const DURATION_BOUNDS: readonly number[] = [0.01, 0.1, 1, 10, 60, 300, 1_800, 7_200, Infinity];
const LAG_BOUNDS: readonly number[] = [0.005, 0.025, 0.1, 0.5, 2, 10, 60, Infinity];

class Histogram {
  private readonly counts: number[];
  private sum = 0;

  constructor(private readonly bounds: readonly number[]) {
    this.counts = bounds.map(() => 0);
  }

  observe(milliseconds: number): void {
    const seconds = Math.max(0, milliseconds) / 1_000;
    this.counts[this.bounds.findIndex((bound) => seconds <= bound)]!++;
    this.sum += seconds;
  }

  samples(job_name: string): Sample[] {
    let count = 0;
    const buckets = this.bounds.map((bound, index) => ({
      suffix: '_bucket',
      labels: { job_name, le: bound === Infinity ? '+Inf' : bound },
      value: (count += this.counts[index]!),
    }));
    const labels = { job_name };
    return [...buckets, { suffix: '_sum', labels, value: this.sum }, { suffix: '_count', labels, value: count }];
  }
}

class JobCounts {
  // A counter must be seen at 0, or Prometheus misses its first rise.
  readonly outcomes: Partial<Record<OutcomeStatus, number>> = {
    succeeded: 0,
    failed: 0,
    'timed-out': 0,
    lost: 0,
    missed: 0,
  };
  readonly duration = new Histogram(DURATION_BOUNDS);
  readonly lag = new Histogram(LAG_BOUNDS);
  lastSuccess?: number;

  constructor(readonly label: string) {}
}

/** Counts in plain numbers: prom-client's own instruments would build a label string on every run. */
export class RunCounts {
  private readonly jobs = new Map<string, JobCounts>();

  constructor(private readonly maxJobs: number) {}

  /** The first jobs seen get series of their own. */
  of(jobName: string): JobCounts {
    const label = this.jobs.has(jobName) || this.jobs.size < this.maxJobs ? jobName : OTHER_JOBS;
    let counts = this.jobs.get(label);
    if (!counts) this.jobs.set(label, (counts = new JobCounts(label)));
    return counts;
  }

  count(outcome: ShardOutcome): void {
    const counts = this.of(outcome.jobName);
    counts.outcomes[outcome.status] = (counts.outcomes[outcome.status] ?? 0) + (outcome.count ?? 1);
    if (outcome.status === 'succeeded') counts.lastSuccess = outcome.finishedAt;
    // A lost run's end is only when someone noticed.
    if (outcome.attempt === 0 || outcome.status === 'lost') return;
    counts.duration.observe(outcome.finishedAt - outcome.startedAt);
    counts.lag.observe(outcome.startedAt - outcome.dueAt);
  }

  outcomes(): Sample[] {
    return [...this.jobs].flatMap(([job_name, { outcomes }]) =>
      Object.entries(outcomes).map(([status, value]) => ({ labels: { job_name, status }, value })),
    );
  }

  histogram(which: 'duration' | 'lag'): Sample[] {
    return [...this.jobs].flatMap(([label, counts]) => counts[which].samples(label));
  }

  lastSuccesses(): Sample[] {
    return [...this.jobs].flatMap(([job_name, { lastSuccess }]) =>
      lastSuccess === undefined ? [] : [{ labels: { job_name }, value: lastSuccess / 1_000 }],
    );
  }

  ownedShards(owned: ReadonlyMap<string, number>): Sample[] {
    const byLabel = new Map([...this.jobs.keys()].map((label) => [label, 0]));
    for (const [jobName, shards] of owned) {
      const { label } = this.of(jobName);
      byLabel.set(label, (byLabel.get(label) ?? 0) + shards);
    }
    return [...byLabel].map(([job_name, value]) => ({ labels: { job_name }, value }));
  }
}
