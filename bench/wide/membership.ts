import { startTcpProxy } from '../../test/support/tcp-proxy.js';
import { Cluster } from '../rig/cluster.js';
import { families, residentMegabytes } from '../rig/meters.js';
import { untilQuiet } from '../rig/quiet.js';
import { ours } from '../rig/systems.js';
import { jobName, YEARLY } from '../workers/protocol.js';
import type { Site } from './part.js';

/** What boot, a join, a leave and a broken connection cost while nothing fires. Each time includes the rebalancing. */
export async function membership(site: Site, jobs: number, shards: number, instances: number): Promise<void> {
  const { task, counts } = site;
  const proxy = await startTcpProxy(site.zookeeper.port);
  task.defer(() => proxy.stop());
  const cluster = new Cluster(task, ours(proxy.address), { jobs, shards, cron: YEARLY });
  async function change(name: string, make: () => Promise<unknown>): Promise<void> {
    const before = await counts();
    const began = performance.now();
    await make();
    task.figures[`${name}, ms`] = (await untilQuiet(task, cluster, counts)) - began;
    task.figures[`${name}, requests`] = (await counts()).requests - before.requests;
  }

  const empty = await counts();
  await change('boot', () => cluster.add(instances));
  const booted = await counts();
  task.figures['memory per process, MB'] = residentMegabytes(families(cluster.workers)) / instances;
  task.figures.watches = booted.watches - empty.watches;
  task.figures.nodes = booted.nodes - empty.nodes;
  const client = await cluster.client(site.zookeeper.address);
  // The leader's leaving costs the most.
  const leaderPid = Number(/@-@(\d+)-/.exec((await client.get(jobName(0))).leader ?? '')?.[1]);
  await change('join', () => cluster.add(1));
  const leaders = cluster.workers.filter(({ pid }) => pid === leaderPid);
  if (leaders.length !== 1) throw new Error(`No worker has the leader's process id, ${leaderPid}`);
  await change('leave', () => cluster.stop(leaders));
  await change('reconnect', async () => {
    const { connects } = await counts();
    proxy.reset();
    while ((await counts()).connects < connects + instances) await task.sleep(20);
  });

  // A cluster that is stuck is quiet too.
  const trigger = await client.trigger(jobName(jobs - 1), { items: [shards - 1] });
  const [outcome] = await trigger.result({ signal: task.signal });
  if (outcome?.status !== 'succeeded') throw new Error(`A trigger afterwards ended as ${outcome?.status}`);
}
