import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';
import type { RunControl } from '../job-handler.js';
import type { DataflowJob, ShardingContext, SimpleJob } from '../sharding-context.js';

/** Real time under any clock: it measures how long the event loop may have been held. */
const LONGEST_STRETCH_MILLISECONDS = 10;

/** What a job class must have, for messages. */
export const JOB_METHODS = 'execute(context), or fetchData(context) and processData(context, data)';

export function hasMethods(candidate: unknown, ...names: string[]): boolean {
  return names.every((name) => typeof (candidate as Record<string, unknown> | undefined)?.[name] === 'function');
}

function isSimpleJob(candidate: unknown): candidate is SimpleJob {
  return hasMethods(candidate, 'execute');
}

/** Takes an instance or a prototype. */
export function isClassJob(candidate: unknown): candidate is SimpleJob | DataflowJob {
  return isSimpleJob(candidate) || hasMethods(candidate, 'fetchData', 'processData');
}

/** Runs one attempt of a simple or a dataflow job. */
export function runClassJob(job: SimpleJob | DataflowJob, context: ShardingContext, control: RunControl): unknown {
  return isSimpleJob(job) ? job.execute(context) : runDataflow(job, context, control);
}

async function runDataflow(job: DataflowJob, context: ShardingContext, control: RunControl): Promise<void> {
  const streaming = context.props['streaming.process']?.toLowerCase() === 'true';
  let lastBreak = performance.now();
  do {
    const batch = await job.fetchData(context);
    if (batch === null || batch === undefined) return;
    if (!Array.isArray(batch)) {
      throw new TypeError(`fetchData() must return an array, or nothing; it returned a value of type ${typeof batch}`);
    }
    if (batch.length === 0) return;
    await job.processData(context, batch);
    if (!streaming) return;
    // A stream that does no I/O would otherwise never let the reason to yield arrive.
    if (performance.now() - lastBreak > LONGEST_STRETCH_MILLISECONDS) {
      await setImmediate();
      lastBreak = performance.now();
    }
  } while (!control.shouldYield());
  // Making way between batches is a success. Being cut short by a timeout or a cancel is not.
  context.signal.throwIfAborted();
}
