import { readPlan, usablePlan } from '../cluster/plan-store.js';
import type { Session, Watcher } from '../registry/registry.js';
import type { Connection } from '../runtime/connection.js';
import type { ShardOutcome } from '../shard/outcome.js';
import type { Clock } from '../support/clock.js';
import { ElasticJobError } from '../support/errors.js';
import { deferred, settlesWithin } from '../support/waiting.js';
import { isComplete, outcomesOf } from './triggers.js';

const RECONNECT_DELAY = 250;

/** Waits for a request's outcomes. The request is durable, so losing the session only means asking again. */
export async function awaitResult(
  connection: Connection,
  clock: Clock,
  jobName: string,
  id: string,
  signal?: AbortSignal,
): Promise<ShardOutcome[]> {
  let changed = deferred();
  const wake: Watcher = (): void => changed.resolve();
  const look = async (session: Session): Promise<ShardOutcome[] | undefined> => {
    const stored = usablePlan(jobName, await readPlan(session, jobName));
    if (await isComplete(session, stored, id, wake)) return outcomesOf(session, stored, id);
    await changed.promise;
    return undefined;
  };
  signal?.addEventListener('abort', wake);
  try {
    for (;;) {
      signal?.throwIfAborted();
      changed = deferred();
      try {
        const outcomes = await connection.use(look);
        if (outcomes) return outcomes;
      } catch (error) {
        if (
          connection.state === 'stopped' ||
          !(error instanceof ElasticJobError && error.code === 'REGISTRY_UNAVAILABLE')
        )
          throw error;
        await settlesWithin(clock, RECONNECT_DELAY, changed.promise);
      }
    }
  } finally {
    wake.spent = true;
    signal?.removeEventListener('abort', wake);
  }
}
