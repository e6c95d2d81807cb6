import type { ZooKeeperServer } from '../../test/support/servers.js';
import type { ZooKeeperCounts } from '../rig/meters.js';
import type { Task } from '../rig/task.js';

export interface Site {
  readonly task: Task;
  readonly zookeeper: ZooKeeperServer;
  readonly counts: () => Promise<ZooKeeperCounts>;
}

/** Measures one thing at one size, into the task's figures. */
export type Part = (site: Site, size: number) => Promise<void>;

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
