import { createNode, removeNode, removeTree, repeatIfLost } from '../registry/nodes.js';
import type { Session } from '../registry/registry.js';
import { peekRecord } from '../shard/record.js';
import { allItems } from '../support/items.js';
import { deferred } from '../support/waiting.js';
import { clusterPaths, jobPaths } from './paths.js';
import { readPlan, type StoredPlan } from './plan-store.js';

async function released(session: Session, path: string): Promise<void> {
  for (;;) {
    const changed = deferred();
    const owner = (await peekRecord(session, path, changed.resolve))?.run?.owner;
    if (owner === undefined || !(await session.exists(clusterPaths.node(owner), changed.resolve))) return;
    await changed.promise;
  }
}

/**
 * Deletes a job whose plan is marked `removed`, once its runs are over. The operator and the leader may both be at
 * it, and the job may be made anew meanwhile, so only this incarnation's nodes go unchecked.
 */
export async function removeJob(session: Session, { jobName, plan, paths }: StoredPlan): Promise<void> {
  await Promise.all(allItems(plan.layout.total).map((item) => released(session, paths.record(item))));
  await removeTree(session, paths.root);
  const root = jobPaths.root(jobName);
  const entryOf = (handler: string): string => clusterPaths.listed(handler, jobName);
  for (;;) {
    // Listed before the plan is read, so that nothing of a later incarnation is on the list.
    const [children = [], current] = await Promise.all([session.children(root), readPlan(session, jobName)]);
    if (!current.plan) return removeNode(session, root);
    const { incarnation, handler, removed } = current.plan;
    if (incarnation !== plan.incarnation) {
      // A slow remover may have taken the entry of the new job for that of the old.
      if (handler !== undefined && !removed) await createNode(session, entryOf(handler));
      return;
    }
    const others = children.map((child) => `${root}/${child}`).filter((path) => path !== jobPaths.plan(jobName));
    await Promise.all(
      [...(handler === undefined ? [] : [entryOf(handler)]), ...others].map((path) => removeTree(session, path)),
    );
    await repeatIfLost(() => session.remove(jobPaths.plan(jobName), current.stat.version));
  }
}
