import { type ResolvedJob, resolveJob } from '../config/job-options.js';
import type { ResolvedModuleOptions } from '../config/module-options.js';
import type { ApplicationCommand } from '../execution/isolation/application-command.js';
import { ProcessGroups } from '../execution/process/process-groups.js';
import type { Watchdog } from '../execution/process/watchdog.js';
import { checkDependencies } from '../firing/dependency-check.js';
import type { Runtime } from '../runtime/assemble.js';
import type { Workload } from '../runtime/job-definition.js';
import { systemClock } from '../support/clock.js';
import type { Logger } from '../support/logger.js';
import { findHandlers, findJobs, findUnprovided } from './explorer.js';
import { Extensions } from './extensions.js';
import type { Providers } from './providers.js';
import { WorkloadBuilder } from './workload-builder.js';

/** Finds and checks everything that a worker runs, and hands its error and alert handlers to the runtime. */
export async function prepareWorker(
  providers: Providers,
  options: ResolvedModuleOptions,
  { alerts }: Runtime,
  { watchdog, command, logger }: { watchdog: Watchdog; command?: ApplicationCommand; logger: Logger },
): Promise<Workload> {
  for (const name of findUnprovided(providers)) {
    logger.warn(`${name} is decorated but never runs, as no module provides it. Add it to a module's providers.`);
  }
  const extensions = new Extensions(providers);
  const jobs = findJobs(providers, extensions, options);
  const builder = new WorkloadBuilder(extensions, new ProcessGroups(systemClock, watchdog), command, logger);
  const workload = await builder.build(jobs, findHandlers(providers, options.defaults));
  // The engine checks this too, but in an HTTP application it starts too late to fail the boot.
  checkDependencies(workload.jobs);

  const setErrorHandler = async (jobName: string | undefined, job: ResolvedJob): Promise<void> => {
    if (!job.jobErrorHandlerType) return;
    const handler = await extensions.errorHandler(`Job "${job.name}"`, job.jobErrorHandlerType);
    await alerts.setErrorHandler(jobName, handler, { ...job.settings.props, ...job.localProps });
  };
  for (const { job } of jobs) await setErrorHandler(job.name, job);
  // This one covers the jobs that are made at run time.
  if (workload.handlers.length > 0) await setErrorHandler(undefined, resolveJob('defaults', options.defaults));
  for (const handler of options.alerts.handlers) {
    if (typeof handler === 'function') alerts.addHandler(await extensions.alertHandler(handler));
  }
  return workload;
}
