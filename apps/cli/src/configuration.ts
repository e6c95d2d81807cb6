import { loadElasticJobConfig } from '../../../libs/elasticjob/src/config/load-configuration.js';
import type { ElasticJobModuleOptions } from '../../../libs/elasticjob/src/config/module-options.js';
import { ElasticJobError } from '../../../libs/elasticjob/src/support/errors.js';
import type { GlobalOptions } from './arguments.js';

/** The module's own YAML and environment, under the flags. Undefined when none of them names a server. */
export function findConfiguration(flags: GlobalOptions): ElasticJobModuleOptions | undefined {
  const { regCenter, environment, ...loaded } = loadElasticJobConfig({ file: flags.config });
  const serverLists = flags.serverLists ?? regCenter?.serverLists;
  if (!serverLists) return undefined;
  return {
    ...loaded,
    enabled: true,
    environment: flags.environment ?? environment,
    // An embedded registry is in another process's memory, out of reach from here.
    regCenter: { ...regCenter, embedded: false, serverLists, namespace: flags.namespace ?? regCenter?.namespace },
  };
}

export function noServers(): ElasticJobError {
  return new ElasticJobError(
    'INVALID_CONFIGURATION',
    "No ZooKeeper is named. Give --server-lists and --namespace, the application's YAML with --config, " +
      'or ELASTICJOB_REG_CENTER_SERVER_LISTS and ELASTICJOB_REG_CENTER_NAMESPACE.',
  );
}
