import { hostname } from 'node:os';
import { resolveModuleOptions } from '../../../libs/elasticjob/src/config/module-options.js';
import type { JobOperations } from '../../../libs/elasticjob/src/operations/job-operations.js';
import { assemble } from '../../../libs/elasticjob/src/runtime/assemble.js';
import { systemClock } from '../../../libs/elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../../libs/elasticjob/src/support/errors.js';
import type { GlobalOptions } from './arguments.js';
import { findConfiguration, noServers } from './configuration.js';
import { quietLogger } from './output/print.js';

interface Needs {
  /** Commands that only read ZooKeeper leave the database alone. A change needs it, for the audit trail. */
  readonly history: boolean;
}

/** Runs one command as a client of the cluster, under the user's name. */
export async function withOperations<Result>(
  flags: GlobalOptions,
  needs: Needs,
  work: (operations: JobOperations) => Promise<Result>,
): Promise<Result> {
  const given = findConfiguration(flags);
  if (!given) throw noServers();
  const options = resolveModuleOptions({
    ...given,
    role: 'client',
    tracing: needs.history ? given.tracing : undefined,
    alerts: { watchdog: false },
    metrics: { openTelemetry: false },
  });
  const runtime = await assemble(options, { logger: quietLogger });
  const { operations } = runtime.engine;
  const patience = options.regCenter.embedded ? 0 : options.regCenter.connectionTimeoutMilliseconds;

  // An engine waits for ZooKeeper to come back for as long as it takes. A script must not.
  let stopWaiting = (): void => undefined;
  const outage = new Promise<never>((_, reject) => {
    operations.events$.subscribe((event) => {
      if (event.type !== 'registry') return;
      if (event.state === 'connected' || event.state === 'reconnected') stopWaiting();
      if (event.state !== 'disconnected') return;
      stopWaiting = systemClock.after(patience, () =>
        reject(new ElasticJobError('REGISTRY_UNAVAILABLE', `ZooKeeper has been unreachable for ${patience} ms.`)),
      );
    });
  });
  try {
    const user = process.env.USER ?? process.env.USERNAME ?? 'cli';
    return await Promise.race([work(operations.as(`${user}@${hostname()}`)), outage]);
  } finally {
    await runtime.close();
    stopWaiting();
  }
}
