import type { ResolvedTracingOptions } from '../config/tracing-options.js';
import type { ElasticJobEvent } from '../listener/events.js';

export interface JobFilter {
  coversJob(jobName: string): boolean;
  coversEvent(event: ElasticJobEvent): boolean;
}

/** Which jobs are recorded. The audit trail has no exceptions. */
export function jobFilter({ includeJobNames, excludeJobNames }: ResolvedTracingOptions): JobFilter {
  const included = new Set(includeJobNames);
  const excluded = new Set(excludeJobNames);
  const coversJob = (jobName: string): boolean => (included.size > 0 ? included.has(jobName) : !excluded.has(jobName));
  return {
    coversJob,
    coversEvent(event: ElasticJobEvent): boolean {
      if (event.type === 'run-started') return coversJob(event.run.jobName);
      if (event.type === 'run-finished') return coversJob(event.outcome.jobName);
      return event.type === 'operation' || !('jobName' in event) || !event.jobName || coversJob(event.jobName);
    },
  };
}
