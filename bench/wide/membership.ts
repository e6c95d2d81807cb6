import { startTcpProxy } from '../../test/support/tcp-proxy.js';
import { Cluster } from '../rig/cluster.js';
import { cpuMilliseconds, families, residentMegabytes } from '../rig/meters.js';
import { ours } from '../rig/systems.js';
import { jobName } from '../workers/protocol.js';
import type { Site } from './part.js';

const SAMPLE_MILLISECONDS = 100;
const QUIET_SAMPLES = 8;

/**
 * Milliseconds from `began` until the cluster falls quiet. No call tells when every instance has caught up, so that is
 * when requests to ZooKeeper are down to heartbeats and the processes use next to no CPU.
 */
async function untilQuiet({ task, counts }: Site, cluster: Cluster, began: number): Promise<number> {
  const pids = families(cluster.workers);
  const samples: { time: number; requests: number; cpu: number }[] = [];
  for (;;) {
    const time = performance.now();
    const last = { time, requests: (await counts()).requests, cpu: cpuMilliseconds(pids) };
    const first = samples.at(-QUIET_SAMPLES);
    samples.push(last);
    if (first) {
      const allowed = ((last.time - first.time) / 1000) * (5 + pids.length);
      if (last.requests - first.requests <= allowed && last.cpu - first.cpu <= allowed * 10) return first.time - began;
    }
    await task.sleep(SAMPLE_MILLISECONDS);
  }
}

/** What boot, a join, a leave and a broken connection cost while nothing fires. Each time includes the rebalancing. */
export async function membership(site: Site, jobs: number, shards: number, instances: number): Promise<void> {
  const { task, counts } = site;
  const proxy = await startTcpProxy(site.zookeeper.port);
  task.defer(() => proxy.stop());
  const cluster = new Cluster(task, ours(proxy.address), { jobs, shards, cron: '0 0 0 1 1 ?' });
  async function change(name: string, make: () => Promise<unknown>): Promise<void> {
    const before = await counts();
    const began = performance.now();
    await make();
    task.figures[`${name}, ms`] = await untilQuiet(site, cluster, began);
    task.figures[`${name}, requests`] = (await counts()).requests - before.requests;
  }

  const empty = await counts();
  await change('boot', () => cluster.add(instances));
  const booted = await counts();
  task.figures['memory per process, MB'] = residentMegabytes(families(cluster.workers)) / instances;
  task.figures.watches = booted.watches - empty.watches;
  task.figures.nodes = booted.nodes - empty.nodes;
  await change('join', () => cluster.add(1));
  // The oldest leads, so its leaving costs the most.
  await change('leave', () => cluster.stop(cluster.workers.slice(0, 1)));
  await change('reconnect', async () => {
    const { connects } = await counts();
    proxy.reset();
    while ((await counts()).connects < connects + instances) await task.sleep(20);
  });

  // A cluster that is stuck is quiet too.
  const trigger = await (await cluster.client()).trigger(jobName(jobs - 1), { items: [shards - 1] });
  const [outcome] = await trigger.result({ signal: task.signal });
  if (outcome?.status !== 'succeeded') throw new Error(`A trigger afterwards ended as ${outcome?.status}`);
}
