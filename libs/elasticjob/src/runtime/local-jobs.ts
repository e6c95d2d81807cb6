import { JobMemory } from '../cluster/live-job.js';
import type { RunHandler } from '../execution/job-handler.js';
import type { HandlerDefinition, Workload } from './job-definition.js';
import type { LocalJob } from './job-incarnation.js';

/** The jobs that this process runs, declared or made at run time. It outlives a session. */
export class LocalJobs {
  readonly byName = new Map<string, LocalJob>();

  constructor(
    readonly workload: Workload,
    private readonly aroundRun: (run: RunHandler) => RunHandler = (run) => run,
  ) {
    for (const code of workload.jobs) {
      const { name, settings, overwrite } = code;
      this.byName.set(name, {
        name,
        code,
        handler: aroundRun(code.run),
        memory: new JobMemory(),
        declaration: { settings, overwrite },
      });
    }
  }

  add(name: string, code: HandlerDefinition): LocalJob {
    const pool = code.concurrency === undefined ? undefined : { name: code.name, limit: code.concurrency };
    const job = {
      name,
      code,
      handler: this.aroundRun(code.run),
      pool,
      memory: new JobMemory(),
      handlerName: code.name,
    };
    this.byName.set(name, job);
    return job;
  }
}
