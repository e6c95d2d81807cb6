import { clusterPaths } from '../cluster/paths.js';
import { Scope } from '../cluster/scope.js';
import { putStamp } from '../cluster/stamp.js';
import { createNode } from '../registry/nodes.js';
import type { Session } from '../registry/registry.js';
import { randomId } from '../support/ids.js';
import type { ProcessState } from './process-state.js';
import { Worker } from './worker.js';

/** Makes a session a member of the cluster. */
export async function join(session: Session, state: ProcessState, rejoin: () => void): Promise<Worker> {
  const { options, jobs, pulse } = state;
  const { clock, events, random, environment } = options;
  await pulse.check(session, state.activeUntil);
  const own = { epoch: randomId(random, 10), environment, forgottenUntil: pulse.forgottenUntil };
  const stamp = await putStamp(session, own, state.stamp !== undefined);

  const wiped = state.stamp !== undefined && state.stamp.epoch !== stamp.epoch;
  const restored = pulse.forgottenUntil > 0;
  if (restored) {
    // This process may be the only place where a job made at run time is still known.
    const lost = [...jobs.byName.values()].filter(
      ({ handlerName, memory }) => handlerName !== undefined && memory.plan?.removed === false,
    );
    await Promise.all(
      lost.map(({ name, handlerName }) => createNode(session, clusterPaths.listed(handlerName!, name))),
    );
  }
  await Promise.all(jobs.workload.handlers.map(({ name }) => createNode(session, clusterPaths.handler(name))));
  const storedJobs = new Set(await session.children('/'));
  const instanceId = await state.ownNode.create(session, Math.round(clock.now() - session.serverTime()));
  state.stamp = stamp;
  pulse.forgottenUntil = 0;

  const scope = new Scope({ session, instanceId, clock, events, random });
  scope.clockOffset = state.clockOffset;
  events.instanceId = instanceId;
  events.emit({ type: 'joined', member: instanceId });
  if (wiped)
    scope.report('repaired', 'The namespace was wiped. Its jobs are rebuilt from what this instance remembers.');
  if (restored) {
    const until = new Date(stamp.forgottenUntil).toISOString();
    scope.report(
      'repaired',
      `The registry was restored from a backup. What was due up to ${until} is recorded as skipped, since it may have run.`,
    );
  }
  return new Worker(scope, state, stamp, storedJobs, rejoin);
}
