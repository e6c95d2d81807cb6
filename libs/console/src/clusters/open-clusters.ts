import { type ElasticJobModuleOptions, resolveModuleOptions } from '../../../elasticjob/src/config/module-options.js';
import type { JobOperations } from '../../../elasticjob/src/operations/job-operations.js';
import { assemble } from '../../../elasticjob/src/runtime/assemble.js';
import { systemClock } from '../../../elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../../elasticjob/src/support/errors.js';
import type { Logger } from '../../../elasticjob/src/support/logger.js';
import type { ResolvedConsoleOptions } from '../console-options.js';
import { Cluster, type ClusterSource } from './cluster.js';

interface Host {
  /** The application's own cluster, which comes first. */
  readonly operations?: JobOperations;
  readonly logger: Logger;
  /** Whether to alert on, and report, jobs that nobody runs. Their own instances cannot, once all are gone. */
  readonly watch: boolean;
}

async function join(name: string, given: ElasticJobModuleOptions, { logger, watch }: Host): Promise<ClusterSource> {
  const { alerts, metrics, ...options } = resolveModuleOptions(given);
  const runtime = await assemble(
    {
      ...options,
      role: 'client',
      alerts: { ...alerts, watchdog: alerts.watchdog ?? watch },
      metrics: { ...metrics, clusterWide: metrics.clusterWide ?? true, defaultRegistry: false, openTelemetry: false },
    },
    { logger },
  );
  runtime.alerts.start();
  return { name, operations: runtime.engine.operations, metrics: runtime.metrics, close: () => runtime.close() };
}

/** Nothing connects yet, so the console starts while ZooKeeper is down. */
export async function openClusters({ name, clusters }: ResolvedConsoleOptions, host: Host): Promise<Cluster[]> {
  const { operations } = host;
  if (!operations && Object.keys(clusters).length === 0) {
    throw new ElasticJobError(
      'INVALID_CONFIGURATION',
      'The console has nothing to show. Import ElasticJobModule, or give it "clusters".',
    );
  }
  if (operations && Object.hasOwn(clusters, name)) {
    throw new ElasticJobError('INVALID_CONFIGURATION', `Two of the console's clusters are named "${name}".`);
  }
  const opened = operations ? [new Cluster({ name, operations }, systemClock)] : [];
  try {
    for (const [other, given] of Object.entries(clusters)) {
      opened.push(new Cluster(await join(other, given, host), systemClock));
    }
  } catch (error) {
    await closeClusters(opened);
    throw error;
  }
  return opened;
}

export async function closeClusters(clusters: Cluster[]): Promise<void> {
  await Promise.all(clusters.map((cluster) => cluster.close()));
}
