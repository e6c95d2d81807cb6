// Throw-away servers on loopback for tests, the sample cluster and benchmarks. None outlives the process that starts it.
export { type DatabaseServer, startMySql, startPostgres, startRedis } from './servers/databases.js';
export { type Ensemble, startEnsemble } from './servers/ensemble.js';
export { freePort } from './servers/ports.js';
export { startZooKeeper, type ZooKeeperOptions, type ZooKeeperServer } from './servers/zookeeper.js';
