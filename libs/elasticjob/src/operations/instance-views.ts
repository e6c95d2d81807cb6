import { readUsage } from '../cluster/cluster-node.js';
import { SKEW_LIMIT } from '../cluster/cluster-time.js';
import { readPlan } from '../cluster/plan-store.js';
import { jobNames } from './job-views.js';
import type { OperationContext } from './operation-context.js';
import type { InstanceView } from './views.js';

/** Oldest first. */
export async function listInstances(context: OperationContext): Promise<InstanceView[]> {
  const { session } = context;
  const [nodes, names] = await Promise.all([context.nodes(), jobNames(context)]);
  const plans = await Promise.all(names.map((name) => readPlan(session, name)));
  return Promise.all(
    [...nodes.values()].map(async ({ id, data }) => {
      const { host, serverIp: ip, pid, version, weight, zone, labels, startedAt, paused, stoppedJobs, handlers } = data;
      const held = plans.flatMap(({ plan }, index) =>
        plan?.assignment[id] ? [[names[index]!, plan.assignment[id]] as const] : [],
      );
      const skewed = Math.abs(data.clockOffset - context.clockOffset) > SKEW_LIMIT;
      // The last instance to be drained leaves no leader to take its shards out of the plan.
      const shards = Object.fromEntries(held.filter(([name]) => !paused && !skewed && !stoppedJobs.includes(name)));
      const usage = await readUsage(session, id);
      return {
        id,
        host,
        ip,
        pid,
        version,
        weight,
        zone,
        labels,
        startedAt,
        paused,
        skewed,
        stoppedJobs,
        handlers,
        shards,
        usage,
      };
    }),
  );
}
