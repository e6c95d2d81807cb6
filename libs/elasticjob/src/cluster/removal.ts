import { removeNode, removeTree, repeatIfLost } from '../registry/nodes.js';
import { ANY_VERSION, type Session } from '../registry/registry.js';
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
  for (;;) {
    const current = await readPlan(session, jobName);
    if (!current.plan || current.plan.incarnation !== plan.incarnation) break;
    const others = ((await session.children(root)) ?? []).filter(
      (child) => `${root}/${child}` !== jobPaths.plan(jobName),
    );
    if (plan.handler !== undefined) await removeNode(session, `${clusterPaths.handler(plan.handler)}/${jobName}`);
    await Promise.all(others.map((child) => removeTree(session, `${root}/${child}`)));
    await repeatIfLost(() => session.remove(jobPaths.plan(jobName), current.stat.version));
  }
  await repeatIfLost(() => session.remove(root, ANY_VERSION));
}
