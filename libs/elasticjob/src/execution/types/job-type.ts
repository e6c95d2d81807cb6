import type { RunHandler } from '../job-handler.js';

/** A job as this application's own code and configuration declare it. Nothing here comes from the registry. */
export interface DeclaredJob {
  readonly name: string;
  readonly props: Readonly<Record<string, string>>;
}

/** A kind of job that is declared in configuration alone, by `elasticJobType`. */
export interface JobTypeProvider {
  /** Called at boot, once for each job of the type. Throwing stops the boot. */
  createHandler(job: DeclaredJob): RunHandler;
}
