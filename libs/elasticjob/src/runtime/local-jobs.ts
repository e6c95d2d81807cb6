import { JobMemory } from '../cluster/live-job.js';
import type { RunHandler } from '../execution/job-handler.js';
import type { HandlerDefinition, Workload } from './job-definition.js';
import type { LocalJob } from './job-incarnation.js';

/** The jobs that this process runs, declared or made at run time. It outlives a session. */
export class LocalJobs {
  readonly byName = new Map<string, LocalJob>();
  /** The epoch of the namespace in which the jobs made at run time were last seen. */
  epoch?: string;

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

  /** Makes the jobs of each handler those in its list, if that has been read. A declared job keeps its name. */
  update(lists: readonly { readonly handler: HandlerDefinition; readonly names?: readonly string[] }[]): void {
    const listed = new Map(lists.map(({ handler, names }) => [handler.name, names && new Set(names)]));
    for (const { name, handlerName } of this.byName.values()) {
      if (handlerName !== undefined && listed.get(handlerName)?.has(name) === false) this.byName.delete(name);
    }
    for (const { handler: code, names = [] } of lists) {
      const pool = code.concurrency === undefined ? undefined : { name: code.name, limit: code.concurrency };
      for (const name of names.filter((candidate) => !this.byName.has(candidate))) {
        this.byName.set(name, {
          name,
          code,
          handler: this.aroundRun(code.run),
          pool,
          memory: new JobMemory(),
          handlerName: code.name,
        });
      }
    }
  }
}
