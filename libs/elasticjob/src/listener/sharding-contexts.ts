import type { LiveJob } from '../cluster/live-job.js';
import { taskIdOf } from '../execution/create-context.js';
import type { ShardOutcome } from '../shard/outcome.js';
import type { Slot } from '../shard/record.js';
import { describeError } from '../support/describe-error.js';
import type { ShardingContexts } from './job-listener.js';

export type FiringFacts = Pick<Slot, 'firingId' | 'scheduledTime' | 'total' | 'parameter'>;

export function shardingContexts(
  job: LiveJob,
  firing: FiringFacts,
  items: readonly number[],
  outcomes: readonly ShardOutcome[] = [],
): ShardingContexts {
  const { settings, layout } = job.stored.plan;
  return {
    jobName: job.name,
    taskId: taskIdOf(job.name, items, job.host.scope.instanceId),
    shardingTotalCount: firing.total,
    jobParameter: firing.parameter ?? settings.jobParameter,
    shardingItemParameters: Object.fromEntries(items.map((item) => [item, layout.parameters[item] ?? ''])),
    scheduledTime: new Date(firing.scheduledTime),
    outcomes,
  };
}

/** Calls each listener in turn. One that throws is reported and stops nothing. */
export async function callListeners<Listener extends object>(
  job: LiveJob,
  listeners: readonly Listener[],
  call: (listener: Listener) => unknown,
): Promise<void> {
  for (const listener of listeners) {
    try {
      await call(listener);
    } catch (error) {
      job.report('listener-failed', `The listener ${listener.constructor.name} threw: ${describeError(error).message}`);
    }
  }
}
