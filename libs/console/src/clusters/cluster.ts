import type { Subscription } from 'rxjs';
import type { HistoryQuery, HistoryReader, HistoryRow, Page } from '../../../elasticjob/src/history/history.js';
import type { ElasticJobMetrics } from '../../../elasticjob/src/metrics/start-metrics.js';
import type { JobOperations } from '../../../elasticjob/src/operations/job-operations.js';
import type { InstanceView, JobSummary } from '../../../elasticjob/src/operations/views.js';
import type { SessionEvent } from '../../../elasticjob/src/registry/registry.js';
import type { Clock } from '../../../elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../../elasticjob/src/support/errors.js';
import { HttpError } from '../http/http-error.js';
import { type Reading, SharedRead } from './shared-read.js';

export interface ClusterSource {
  readonly name: string;
  readonly operations: JobOperations;
  readonly metrics?: ElasticJobMetrics;
  /** Set when the console opened the connection itself. */
  readonly close?: () => Promise<void>;
}

/** One namespace as the console sees it. While ZooKeeper is out of reach it refuses, rather than wait or guess. */
export class Cluster {
  readonly name: string;
  readonly hasHistory: boolean;
  readonly metrics: ClusterSource['metrics'];
  private readonly jobList: SharedRead<JobSummary[]>;
  private readonly instanceList: SharedRead<InstanceView[]>;
  private readonly subscription: Subscription;
  private unreachable = false;

  constructor(
    private readonly source: ClusterSource,
    clock: Clock,
  ) {
    const { name, operations, metrics } = source;
    this.name = name;
    this.hasHistory = operations.historyReader !== undefined;
    this.metrics = metrics;
    this.jobList = new SharedRead(() => operations.list(), clock);
    this.instanceList = new SharedRead(() => operations.instances(), clock);
    this.subscription = operations.events$.subscribe((event) => {
      if (event.type === 'registry') this.follow(event.state);
    });
  }

  jobs(): Promise<Reading<JobSummary[]>> {
    return this.read(() => this.jobList.get());
  }

  instances(): Promise<Reading<InstanceView[]>> {
    return this.read(() => this.instanceList.get());
  }

  async read<Result>(call: (operations: JobOperations) => Promise<Result>): Promise<Result> {
    if (!this.unreachable) return call(this.source.operations);
    // A client whose session has expired connects again only when it is asked something.
    this.instanceList.get().catch(() => undefined);
    throw new ElasticJobError('REGISTRY_UNAVAILABLE', 'ZooKeeper is unreachable.');
  }

  change<Result>(call: (operations: JobOperations) => Promise<Result>): Promise<Result> {
    return this.read(call).finally(() => this.forget());
  }

  /** History goes on working while ZooKeeper is down. */
  async history<Result>(call: (reader: HistoryReader) => Promise<Result>): Promise<Result> {
    const reader = this.source.operations.historyReader;
    if (!reader) throw new HttpError('NO_HISTORY', 'No history database is configured. Set the "tracing" option.');
    return call(reader);
  }

  runs(query: HistoryQuery): Promise<Page<HistoryRow>> {
    if (this.hasHistory) return this.history((reader) => reader.runs(query));
    const { jobName, ...rest } = query;
    return this.read((operations) => operations.history(jobName, rest));
  }

  async close(): Promise<void> {
    this.subscription.unsubscribe();
    await this.source.close?.();
  }

  private follow(state: SessionEvent | 'connected'): void {
    if (state === 'withdrawn') return;
    // A server cut off from its ensemble still answers reads, with old data. Only the lost lease shows that.
    this.unreachable = state === 'disconnected' || state === 'lease-lost' || state === 'expired';
    if (this.unreachable) this.forget();
  }

  private forget(): void {
    this.jobList.forget();
    this.instanceList.forget();
  }
}
