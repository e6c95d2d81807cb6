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
    const result = this.turn.then(async () => {
      // As a supervisor would. An exit that nobody asked for is reported at the end.
      if (!this.application.running) await this.boot();
      return act();
    });
    this.turn = result.catch(() => undefined);
    return result;
  }

  async stop(): Promise<void> {
    await Promise.all(this.network.map((proxy) => proxy.stop()));
  }
}
