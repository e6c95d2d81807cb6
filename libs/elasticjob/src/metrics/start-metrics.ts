import type * as Prometheus from 'prom-client';
import type { ResolvedMetricsOptions } from '../config/metrics-options.js';
import type { ObservedInstance } from '../history/observed-instance.js';
import { importOptional } from '../support/optional-package.js';
import { ClusterSamples } from './cluster-samples.js';
import { publish } from './publish.js';
import { RunCounts } from './run-counts.js';
import type { Source } from './samples.js';

/** This instance's Prometheus metrics, for a route of your own. */
export abstract class ElasticJobMetrics {
  abstract readonly contentType: string;
  /** The body of a scrape. */
  abstract text(): Promise<string>;
}

export async function startMetrics(
  options: ResolvedMetricsOptions,
  instance: ObservedInstance & { readonly droppedRows: () => number },
): Promise<(ElasticJobMetrics & { close(): void }) | undefined> {
  if (!options.prometheus) return undefined;
  const { default: prometheus } = await importOptional<{ default: typeof Prometheus }>(
    'prom-client',
    'metrics.prometheus',
  );
  const runs = new RunCounts(options.maxJobs);
  const cluster = new ClusterSamples(options, instance);
  const problems = new Map<string, number>();
  const subscription = instance.events.events$.subscribe((event) => {
    if (event.type === 'run-finished') runs.count(event.outcome);
    else if (event.type === 'assigned' && event.items.length > 0) runs.of(event.jobName);
    else if (event.type === 'problem') problems.set(event.kind, (problems.get(event.kind) ?? 0) + 1);
  });

  const source: Source = {
    elasticjob_runs_total: () => runs.outcomes(),
    elasticjob_run_duration_seconds: () => runs.histogram('duration'),
    elasticjob_run_lag_seconds: () => runs.histogram('lag'),
    elasticjob_last_success_timestamp_seconds: () => runs.lastSuccesses(),
    elasticjob_owned_shards: () => runs.ownedShards(instance.engine().status().ownedShards),
    elasticjob_registry_connected: () => {
      const { registry } = instance.engine().status();
      // A client that has had no need to connect is not at fault.
      return registry === 'idle' && !options.clusterWide
        ? []
        : [{ labels: {}, value: Number(registry === 'connected') }];
    },
    elasticjob_problems_total: () => [...problems].map(([kind, value]) => ({ labels: { kind }, value })),
    elasticjob_history_dropped_rows_total: () => [{ labels: {}, value: instance.droppedRows() }],
    elasticjob_jobs: () => cluster.statuses(),
    elasticjob_job_overdue_seconds: () => cluster.overdue(),
  };
  const own = new prometheus.Registry();
  const undoes = [own, ...(options.defaultRegistry ? [prometheus.register] : [])].map((registry) =>
    publish(prometheus, registry, { namespace: instance.namespace, source }),
  );
  return {
    contentType: own.contentType,
    text: () => own.metrics(),
    close(): void {
      subscription.unsubscribe();
      for (const undo of undoes) undo();
    },
  };
}
