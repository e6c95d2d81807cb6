// Whole-firing hooks. Each is claimed by an exclusive create, so it starts once, and is never started again: one
// whose instance dies is reported.
import { z } from 'zod';
import type { LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import { clusterPaths } from '../cluster/paths.js';
import type { AbstractDistributeOnceElasticJobListener } from '../listener/job-listener.js';
import { callListeners, type FiringFacts, shardingContexts } from '../listener/sharding-contexts.js';
import { putNode, trySet } from '../registry/nodes.js';
import { decodeIfReadable } from '../registry/stored.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { randomId } from '../support/ids.js';
import { allItems } from '../support/items.js';
import { deferred } from '../support/waiting.js';
import { createInFiring } from './results.js';

const hookSchema = z.object({ owner: z.string(), nonce: z.string(), done: z.boolean() });

type OnceListener = AbstractDistributeOnceElasticJobListener;

/** The longest timeout among the listeners, or undefined when one of them has none. */
export function hookTimeout(
  job: LiveJob,
  key: 'startedTimeoutMilliseconds' | 'completedTimeoutMilliseconds',
): number | undefined {
  const timeouts = (job.code.onceListeners ?? []).map((listener) => listener[key]);
  return timeouts.length > 0 && timeouts.every((timeout) => timeout > 0) ? Math.max(...timeouts) : undefined;
}

/** A hook that someone has claimed. `over` resolves when it has run, or when waiting for it has become pointless. */
export interface ClaimedHook {
  readonly over: Promise<void>;
}

export function claimBeforeHooks(job: LiveJob, firing: FiringFacts): Promise<ClaimedHook> {
  const call = (listener: OnceListener): unknown =>
    listener.doBeforeJobExecutedAtLastStarted(shardingContexts(job, firing, allItems(firing.total)));
  return claimHook(job, firing.firingId, 'before', hookTimeout(job, 'startedTimeoutMilliseconds'), call);
}

export function claimAfterHooks(
  job: LiveJob,
  firing: FiringFacts,
  outcomes: readonly ShardOutcome[],
): Promise<ClaimedHook> {
  const items = outcomes.map(({ shardingItem }) => shardingItem);
  const call = (listener: OnceListener): unknown =>
    listener.doAfterJobExecutedAtLastCompleted(shardingContexts(job, firing, items, outcomes));
  return claimHook(job, firing.firingId, 'after', hookTimeout(job, 'completedTimeoutMilliseconds'), call);
}

async function claimHook(
  job: LiveJob,
  firingId: string,
  name: string,
  timeout: number | undefined,
  call: (listener: OnceListener) => unknown,
): Promise<ClaimedHook> {
  const listeners = job.code.onceListeners ?? [];
  if (listeners.length === 0) return { over: Promise.resolve() };
  const { scope, runs } = job.host;
  const { session } = scope;
  const { paths } = job.stored;
  const path = `${paths.firing(firingId)}/${name}`;
  const label = `the ${name}-hook of ${job.name}`;
  // The nonce tells this call's node from another's after a lost reply.
  const own = { owner: scope.instanceId, nonce: randomId(scope.random, 8), done: false };
  const over = deferred();
  let claimed = false;

  const execute = async (): Promise<void> => {
    const run = { label };
    runs.add(run);
    await callListeners(job, listeners, call);
    const marked = putNode(session, path, JSON.stringify({ ...own, done: true }), { below: paths.firing(firingId) });
    runs.delete(run);
    await marked;
  };

  const wait: Loop = new Loop(
    scope,
    async () => {
      const node = await session.get(path, wait.wake);
      const hook = decodeIfReadable(hookSchema, node?.data);
      if (!node || !hook || hook.done) return over.resolve();
      if (hook.nonce === own.nonce && !claimed) {
        claimed = true;
        execute()
          .catch((error) => scope.reportFailure(error, job.name))
          .finally(over.resolve);
      }
      if (!(await session.exists(clusterPaths.node(hook.owner), wait.wake))) {
        if (await trySet(session, path, JSON.stringify({ ...hook, done: true }), node.stat.version)) {
          job.report(
            'listener-failed',
            `${hook.owner} died in ${label}, for the firing ${firingId}. It is not run again.`,
          );
        }
        return wait.wake();
      }
      if (timeout === undefined) return;
      const deadline = node.stat.createdAt + scope.clockOffset + timeout;
      if (scope.now() < deadline) return wait.wakeBy(deadline);
      if (claimed)
        job.report(
          'listener-failed',
          `The firing ${firingId} goes on without ${label}, which took over ${timeout} ms.`,
        );
      over.resolve();
    },
    job.name,
  );

  await createInFiring(session, paths, firingId, name, JSON.stringify(own));
  wait.wake();
  return { over: over.promise.then(() => wait.stop()) };
}
