// What the kernel and the server count, so that no system reports on itself. Linux only, for /proc.
import { readFileSync } from 'node:fs';
import { childrenOf } from '../../test/nest/processes.js';
import type { ZooKeeperServer } from '../../test/support/servers.js';
import { sum } from './runs.js';

const MILLISECONDS_PER_TICK = 10;

/** With their children, which are our keepers. */
export const families = (workers: readonly { pid: number }[]): number[] =>
  workers.flatMap(({ pid }) => [pid, ...childrenOf(pid)]);

export function cpuMilliseconds(pids: number[]): number {
  const userAndSystem = (pid: number): string[] =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 13);
  return sum(pids.flatMap(userAndSystem).map(Number)) * MILLISECONDS_PER_TICK;
}

export function residentMegabytes(pids: number[]): number {
  const kilobytes = (pid: number): number =>
    Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  return (sum(pids.map(kilobytes)) * 1024) / 1e6;
}

export type ZooKeeperCounts = Record<'requests' | 'nodes' | 'watches' | 'connects', number>;

export function zooKeeperMeter(server: ZooKeeperServer): () => Promise<ZooKeeperCounts> {
  let readings = 0;
  return async () => {
    const text = await server.command('mntr');
    const count = (key: string): number => Number(new RegExp(`^zk_${key}\\t(.+)`, 'm').exec(text)?.[1]);
    return {
      // The server counts each `mntr` too.
      requests: count('packets_received') - ++readings,
      nodes: count('znode_count'),
      watches: count('watch_count'),
      connects: count('connection_request_count'),
    };
  };
}
