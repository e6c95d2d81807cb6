// A child's leader lists the child in each parent's plan. A parent's leader then queues a request for the child.
import type { LiveJob } from '../cluster/live-job.js';
import { Watched } from '../cluster/loop.js';
import { changePlan, readPlan, type StoredPlan, writePlan } from '../cluster/plan-store.js';
import { isPaused } from '../cluster/plan.js';
import type { FiringFacts } from '../listener/sharding-contexts.js';
import { changeNode } from '../registry/nodes.js';
import type { Watcher } from '../registry/registry.js';
import { decodeIfReadable } from '../registry/stored.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { derivedId } from '../support/ids.js';
import { LIMITS } from '../support/limits.js';
import { EMPTY_GATE, gateSchema, type ParentFiring, passGate, type Verdict } from './gate.js';
import { storeRequest } from './request.js';

/** Keeps a job listed in the plans of its parents, also when one of them appears later or is made anew. */
export class ParentLinks {
  private readonly links = new Map<string, Watched<void>>();

  constructor(private readonly job: LiveJob) {}

  update(): void {
    const { dependsOn } = this.job.stored.plan.settings;
    for (const [parent, link] of this.links) {
      if (dependsOn.includes(parent)) continue;
      link.stop();
      this.links.delete(parent);
    }
    for (const parent of dependsOn.filter((name) => !this.links.has(name))) {
      const link = (watcher: Watcher): Promise<void> => this.link(parent, watcher);
      this.links.set(parent, new Watched(this.job.host.scope, link, () => undefined, this.job.name));
    }
  }

  async idle(): Promise<void> {
    await Promise.all([...this.links.values()].map((link) => link.idle()));
  }

  stop(): void {
    for (const link of this.links.values()) link.stop();
  }

  private async link(parent: string, watcher: Watcher): Promise<void> {
    const { name, host } = this.job;
    const reading = await readPlan(host.scope.session, parent, watcher);
    if (!reading.plan || reading.plan.dependents.includes(name)) return;
    const { plan, stat } = reading;
    if (!(await writePlan(host.scope, parent, { ...plan, dependents: [...plan.dependents, name] }, stat))) watcher();
  }
}

/** Tells each dependent job of a complete firing. Doing so twice changes nothing. */
export async function informDependents(
  job: LiveJob,
  { firingId, scheduledTime }: FiringFacts,
  via: readonly string[],
  outcomes: readonly ShardOutcome[],
): Promise<void> {
  const { scope } = job.host;
  const { incarnation, dependents, layout } = job.stored.plan;
  const total = outcomes[0]?.shardingTotalCount ?? layout.total;
  const firing = { jobName: job.name, key: derivedId(incarnation, firingId), total, outcomes };
  await Promise.all(
    dependents.map(async (name) => {
      const child = await readPlan(scope.session, name);
      if (child.plan?.settings.dependsOn.includes(job.name))
        return inform(job, child, { scheduledTime, via: [...via, job.name] }, firing);
      if (!child.plan && child.fault !== 'absent')
        throw new Error(`The plan of the dependent job "${name}" cannot be read.`);
      await changePlan(scope, job.name, (plan) => ({
        ...plan,
        dependents: plan.dependents.filter((other) => other !== name),
      }));
    }),
  );
}

async function inform(
  job: LiveJob,
  child: StoredPlan,
  { scheduledTime, via }: { scheduledTime: number; via: string[] },
  firing: ParentFiring,
): Promise<void> {
  const { scope } = job.host;
  // Two edits at one moment can close a circle that neither could see.
  if (via.includes(child.jobName))
    return job.report('dependency-refused', `dependsOn forms a cycle: ${[...via, child.jobName].join(' -> ')}.`);
  let verdict = 'wait' as Verdict;
  const change = (data: string | undefined): string => {
    const passed = passGate(decodeIfReadable(gateSchema, data) ?? EMPTY_GATE, child.plan.settings.dependsOn, firing);
    verdict = passed.verdict;
    return JSON.stringify(passed.gate);
  };
  await changeNode(scope.session, `${child.paths.gates}/${scheduledTime}`, change, { below: child.paths.root });
  if (verdict === 'wait') return;
  if (((await scope.session.exists(child.paths.queue))?.childCount ?? 0) >= LIMITS.queuedRequests) {
    return job.report(
      'dependency-refused',
      `The dependent job "${child.jobName}" has ${LIMITS.queuedRequests} requests queued and gets no more. Run or remove it.`,
    );
  }
  const inPausePeriod = child.timeline.periodAt(scope.now()).inPausePeriod(scope.now());
  const pause = isPaused(child.plan) ? 'paused' : inPausePeriod ? 'pause period' : undefined;
  const skip = verdict === 'skip' ? `its parent "${job.name}" did not succeed` : pause;
  await storeRequest(scope, child, `dep-${firing.key}`, { source: 'DEPENDENCY', scheduledTime, skip, via });
}
