import type { Cluster } from './cluster.js';
import { cpuMilliseconds, families, type ZooKeeperCounts } from './meters.js';
import type { Task } from './task.js';

const SAMPLE_MILLISECONDS = 100;
const QUIET_SAMPLES = 8;

/**
 * The `performance.now()` at which the cluster fell quiet. No call tells when every instance has caught up, so that is
 * when requests to ZooKeeper are down to heartbeats and the processes use next to no CPU.
 */
export async function untilQuiet(
  task: Task,
  cluster: Cluster,
  counts: () => Promise<ZooKeeperCounts>,
): Promise<number> {
  const pids = families(cluster.workers);
  const samples: { time: number; requests: number; cpu: number }[] = [];
  for (;;) {
    const time = performance.now();
    const last = { time, requests: (await counts()).requests, cpu: cpuMilliseconds(pids) };
    const first = samples.at(-QUIET_SAMPLES);
    samples.push(last);
    if (first) {
      const allowed = ((last.time - first.time) / 1000) * (5 + 1.5 * pids.length);
      if (last.requests - first.requests <= allowed && last.cpu - first.cpu <= allowed * 5) return first.time;
    }
    await task.sleep(SAMPLE_MILLISECONDS);
  }
}
