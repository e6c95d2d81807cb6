import type { Ensemble } from '../support/servers.js';
import { startTcpProxy, type TcpProxy } from '../support/tcp-proxy.js';
import type { Application } from './rig/application.js';
import type { Cluster } from './rig/cluster.js';

/** A machine with one worker on it, and its own network path to each ZooKeeper server. */
export class Host {
  application!: Application;
  private turn: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly cluster: Cluster,
    readonly network: readonly TcpProxy[],
  ) {}

  static async create(cluster: Cluster, { servers }: Ensemble): Promise<Host> {
    return new Host(cluster, await Promise.all(servers.map(({ port }) => startTcpProxy(port))));
  }

  async boot(): Promise<void> {
    this.application = await this.cluster.start({ serverLists: this.network.map(({ address }) => address).join(',') });
  }

  /** One fault at a time on a host. Those on different hosts overlap. */
  inTurn<Result>(act: () => Promise<Result>): Promise<Result> {
    return (this.turn = this.turn.then(act)) as Promise<Result>;
  }

  async stop(): Promise<void> {
    await Promise.all(this.network.map((proxy) => proxy.stop()));
  }
}
