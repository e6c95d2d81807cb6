import { setTimeout as sleep } from 'node:timers/promises';
import { startTcpProxy, type TcpProxy } from '../tcp-proxy.js';
import { freePort, LOOPBACK } from './ports.js';
import {
  type LocalZooKeeperServer,
  prepareLocalZooKeeper,
  type ZooKeeperOptions,
  type ZooKeeperServer,
} from './zookeeper.js';

export interface EnsembleOptions extends ZooKeeperOptions {
  /** Has each server reach its leader through a proxy in this process, for `cutOff`. */
  readonly partitionable?: boolean;
}

export interface Ensemble {
  /** All three servers, as `serverLists` takes them. */
  readonly address: string;
  /** Each can be killed and restarted. A restart does not wait for a quorum: `leader()` does. */
  readonly servers: readonly LocalZooKeeperServer[];
  /** Waits until there is a leader and every running server follows it. */
  leader(): Promise<ZooKeeperServer>;
  /** Silences a follower's link to its leader. It goes on serving clients for ten seconds. Returns the undo. */
  cutOff(follower: ZooKeeperServer): () => void;
  stop(): Promise<void>;
}

/** Three ZooKeeper servers from local binaries. */
export async function startEnsemble(options: EnsembleOptions = {}): Promise<Ensemble> {
  const ids = [1, 2, 3];
  const ticks = (milliseconds: number): number => Math.ceil(milliseconds / (options.tickTime ?? 200));
  const peers = await Promise.all(
    ids.map(async (id) => ({ id, quorum: await freePort(), election: await freePort() })),
  );
  const links: TcpProxy[][] = ids.map(() => []);
  const servers = await Promise.all(
    ids.map(async (id, index) => {
      const settings = [`initLimit=${ticks(20_000)}`, `syncLimit=${ticks(10_000)}`];
      for (const peer of peers) {
        const link = options.partitionable && peer.id !== id ? await startTcpProxy(peer.quorum) : undefined;
        if (link) links[index]!.push(link);
        settings.push(`server.${peer.id}=${LOOPBACK}:${link?.port ?? peer.quorum}:${peer.election}`);
      }
      return prepareLocalZooKeeper(options, { id, settings });
    }),
  );

  function cutOff(follower: ZooKeeperServer): () => void {
    if (!options.partitionable) throw new Error('cutOff needs an ensemble started with "partitionable"');
    const own = links[servers.findIndex((server) => server === follower)]!;
    own.forEach((link) => link.drop());
    return () => own.forEach((link) => link.heal());
  }

  async function leader(): Promise<ZooKeeperServer> {
    for (const deadline = performance.now() + 120_000; performance.now() < deadline; await sleep(50)) {
      const states = await Promise.all(servers.map((server) => server.command('srvr')));
      const found = servers[states.findIndex((state) => state.includes('Mode: leader'))];
      if (found && states.every((state) => state === '' || state.includes('Mode: '))) return found;
    }
    throw new Error('The ZooKeeper ensemble elected no leader');
  }
  const stop = async (): Promise<void> =>
    void (await Promise.all([...servers, ...links.flat()].map((part) => part.stop())));

  try {
    await Promise.all(servers.map((server) => server.restart()));
    await leader();
  } catch (error) {
    await stop();
    throw error;
  }
  return { address: servers.map((server) => server.address).join(','), servers, leader, cutOff, stop };
}
