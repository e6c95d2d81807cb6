// The public surface. Everything here is described in docs/.

// The module
export { ElasticJobModule } from './nest/elastic-job.module.js';
export { ElasticJobService } from './nest/elastic-job.service.js';
export { ElasticJob, JobHandler, JobType } from './nest/decorators.js';
export type { JobHandlerOptions } from './nest/declarations.js';

// Configuration
export { type ConfigSources, elasticJobConfig, loadElasticJobConfig } from './config/load-configuration.js';
export type { ElasticJobModuleOptions } from './config/module-options.js';
export type { JobEdit, JobOptions } from './config/job-options.js';
export type { JobSettings } from './config/job-settings.js';
export { EmbeddedStore } from './registry/embedded/embedded-store.js';
export { nextFireTimes } from './schedule/next-fire-times.js';

// Writing jobs
export {
  type AbortKind,
  type DataflowJob,
  type ExecutionSource,
  JobAbortedError,
  type ShardingContext,
  type SimpleJob,
} from './execution/sharding-context.js';
export type { RunControl, RunHandler } from './execution/job-handler.js';
export type { DeclaredJob, JobTypeProvider } from './execution/types/job-type.js';
export { ElasticJobError, type ElasticJobErrorCode, NonRetryableError } from './support/errors.js';

// Listeners and events
export {
  AbstractDistributeOnceElasticJobListener,
  type ElasticJobListener,
  type ShardingContexts,
} from './listener/job-listener.js';
export type { ElasticJobEvent } from './listener/events.js';
export type { OutcomeStatus, ShardOutcome } from './shard/outcome.js';

// Strategies
export type { JobInstance, JobShardingStrategy, ShardingHints } from './cluster/strategies/job-sharding-strategy.js';
export {
  AverageAllocationJobShardingStrategy,
  OdevitySortByNameJobShardingStrategy,
  RotateServerByNameJobShardingStrategy,
} from './cluster/strategies/elasticjob-strategies.js';

// Operating jobs
export type {
  Backfill,
  BackfillOptions,
  JobReference,
  TriggerHandle,
  TriggerOptions,
} from './operations/job-operations.js';
export type { InstanceView, JobDetail, JobSummary, QueuedRequest } from './operations/views.js';
export type { HistoryQuery, HistoryRow, Page } from './history/history.js';

// Monitoring
export type { Alert, AlertHandler, AlertKind, JobErrorHandler } from './alerts/alert.js';
export { ElasticJobMetrics } from './metrics/start-metrics.js';
export { type ElasticJobHealth, ElasticJobHealthIndicator } from './nest/health-indicator.js';
