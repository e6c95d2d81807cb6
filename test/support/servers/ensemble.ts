import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK } from './ports.js';
import { prepareLocalZooKeeper, type ZooKeeperOptions, type ZooKeeperServer } from './zookeeper.js';

export interface Ensemble {
  /** All three servers, as `serverLists` takes them. */
  readonly address: string;
  /** Each can be killed and restarted. A restart does not wait for a quorum: `leader()` does. */
  readonly servers: readonly ZooKeeperServer[];
  /** Waits until there is a leader and every running server follows it. */
  leader(): Promise<ZooKeeperServer>;
  stop(): Promise<void>;
}

/** Three ZooKeeper servers from local binaries. */
export async function startEnsemble(options: ZooKeeperOptions = {}): Promise<Ensemble> {
  const ids = [1, 2, 3];
  const ticks = (milliseconds: number): number => Math.ceil(milliseconds / (options.tickTime ?? 200));
  const settings = [`initLimit=${ticks(20_000)}`, `syncLimit=${ticks(10_000)}`];
  for (const id of ids) settings.push(`server.${id}=${LOOPBACK}:${await freePort()}:${await freePort()}`);
  const servers = await Promise.all(ids.map((id) => prepareLocalZooKeeper(options, { id, settings })));

  async function leader(): Promise<ZooKeeperServer> {
    for (const deadline = performance.now() + 120_000; performance.now() < deadline; await sleep(50)) {
      const states = await Promise.all(servers.map((server) => server.command('srvr')));
      const found = servers[states.findIndex((state) => state.includes('Mode: leader'))];
      if (found && states.every((state) => state === '' || state.includes('Mode: '))) return found;
    }
    throw new Error('The ZooKeeper ensemble elected no leader');
  }
  const stop = async (): Promise<void> => void (await Promise.all(servers.map((server) => server.stop())));

  try {
    await Promise.all(servers.map((server) => server.restart()));
    await leader();
  } catch (error) {
    await stop();
    throw error;
  }
  return { address: servers.map((server) => server.address).join(','), servers, leader, stop };
}
