import { hostname } from 'node:os';
import { resolveModuleOptions } from '../../../libs/elasticjob/src/config/module-options.js';
import type { JobOperations } from '../../../libs/elasticjob/src/operations/job-operations.js';
import { assemble } from '../../../libs/elasticjob/src/runtime/assemble.js';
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
  try {
    const user = process.env.USER ?? process.env.USERNAME ?? 'cli';
    return await work(runtime.engine.operations.as(`${user}@${hostname()}`));
  } finally {
    await runtime.close();
  }
}
