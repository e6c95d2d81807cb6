// `nestjs-elasticjob/testing`, described in docs/testing.md.
export { runJob, type RunJobOptions } from './run-job.js';
export { createShardingContext, type ShardingContextOptions, type TestShardingContext } from './sharding-context.js';
export {
  createTestCluster,
  type TestCluster,
  type TestClusterOptions,
  type TestInstance,
  type TestInstanceOptions,
} from './test-cluster.js';
export { VirtualClock } from './virtual-clock.js';
