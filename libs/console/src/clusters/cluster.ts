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
  private disconnected = false;
  /** A server cut off from its ensemble still answers reads, with old data. Only the lease shows that. */
  private leaseLost = false;
  /** Rejects each call that is waiting for ZooKeeper. */
  private readonly waiting = new Set<() => void>();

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

  read<Result>(call: (operations: JobOperations) => Promise<Result>): Promise<Result> {
    return this.whileReachable(call, 'ZooKeeper is unreachable.');
  }

  async change<Result>(call: (operations: JobOperations) => Promise<Result>): Promise<Result> {
    const result = await this.whileReachable(call, 'ZooKeeper became unreachable. The change may still take effect.');
    this.forget();
    return result;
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

  private whileReachable<Result>(
    call: (operations: JobOperations) => Promise<Result>,
    interrupted: string,
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      const refuse = (message: string): void => reject(new ElasticJobError('REGISTRY_UNAVAILABLE', message));
      if (this.disconnected || this.leaseLost) {
        // A client whose session has expired connects again only when it is asked something.
        this.instanceList.get().catch(() => undefined);
        return refuse('ZooKeeper is unreachable.');
      }
      const interrupt = (): void => refuse(interrupted);
      this.waiting.add(interrupt);
      void call(this.source.operations)
        .then(resolve, reject)
        .finally(() => this.waiting.delete(interrupt));
    });
  }

  private follow(state: SessionEvent | 'connected'): void {
    if (state === 'withdrawn') return;
    if (state === 'lease-lost' || state === 'lease-regained') this.leaseLost = state === 'lease-lost';
    else this.disconnected = state === 'disconnected' || state === 'expired';
    if (state === 'connected') this.leaseLost = false;
    this.forget();
    if (this.disconnected || this.leaseLost) for (const interrupt of this.waiting) interrupt();
  }

  private forget(): void {
    this.jobList.forget();
    this.instanceList.forget();
  }
}
