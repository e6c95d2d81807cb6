export type Labels = Readonly<Record<string, string | number>>;

/** One line of a scrape. `suffix` is for the parts of a histogram. */
export interface Sample {
  readonly labels: Labels;
  readonly value: number;
  readonly suffix?: string;
}

export const METRICS = {
  elasticjob_runs_total: [
    'counter',
    'Outcomes recorded by this instance. Skipped and missed ones count each fire time.',
  ],
  elasticjob_run_duration_seconds: ['histogram', 'How long attempts took.'],
  elasticjob_run_lag_seconds: ['histogram', 'How long after it was due each attempt started.'],
  elasticjob_last_success_timestamp_seconds: ['gauge', 'When a shard of the job last succeeded on this instance.'],
  elasticjob_owned_shards: ['gauge', 'Shards assigned to this instance.'],
  elasticjob_registry_connected: ['gauge', '1 while this instance is connected to the registry, else 0.'],
  elasticjob_problems_total: ['counter', 'Problems that this instance reported.'],
  elasticjob_history_dropped_rows_total: ['counter', 'History rows that this instance gave up on.'],
  elasticjob_jobs: ['gauge', 'Jobs of the namespace by status.'],
  elasticjob_job_overdue_seconds: ['gauge', 'How long ago the oldest fire time was that no instance has taken up.'],
} as const;

export type MetricName = keyof typeof METRICS;

/** For each metric, what one instance has to say at a scrape. */
export type Source = Readonly<Record<MetricName, () => Sample[] | Promise<Sample[]>>>;

/** Stands for all jobs past the limit. No job can be named so, as the name is not a legal node name. */
export const OTHER_JOBS = '/other';
