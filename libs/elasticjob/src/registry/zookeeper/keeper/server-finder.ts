import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Credentials, KeeperSettings } from '../protocol.js';
import type { Driver } from './driver.js';
import { Link } from './link.js';

/** Tries the servers in turn until one gives an answer about the session. */
export class ServerFinder {
  /** Names are resolved here: the driver would do it synchronously, over and over. The last answer outlives a DNS outage. */
  private readonly addresses: Map<string, string[]> = new Map();

  constructor(
    private readonly driver: Driver,
    private readonly settings: KeeperSettings,
    private lastServer: string | undefined,
    private readonly report: (trouble: string) => void,
  ) {}

  get hasAlternative(): boolean {
    return this.candidates().length > 1;
  }

  /** To close a session, the server that has just answered is the best bet. Otherwise it has just failed. */
  async find(credentials: Credentials | undefined, lastServer: 'first' | 'last'): Promise<Link | 'expired'> {
    const timeout = this.settings.sessionTimeoutMilliseconds;
    for (let round = 0; ; round++) {
      const patience = Math.min(Math.min(1_000, timeout / 4) * 2 ** round, timeout / 2);
      const resolved = Promise.all(this.settings.servers.map(({ host }) => this.resolve(host)));
      // The addresses known are tried first, so that slow DNS does not hold up a reconnect.
      if (round > 0 || this.addresses.size === 0) await Promise.race([resolved, sleep(patience)]);
      const troubles = this.settings.servers
        .filter(({ host }) => !this.addresses.has(host))
        .map(({ host }) => `${host} is not a known host`);
      for (const server of lastServer === 'last' ? this.candidates() : this.candidates().reverse()) {
        const link = new Link(this.driver, server);
        const failure = await link.open(this.settings, credentials, patience);
        if (failure === 'expired') return failure;
        if (!failure) {
          this.lastServer = server;
          return link;
        }
        troubles.push(`${server} ${failure}`);
      }
      this.report(troubles.sort().join(', '));
      await sleep(Math.min(25 * 2 ** round, 400) * (0.5 + Math.random()));
    }
  }

  private async resolve(host: string): Promise<void> {
    const found = await lookup(host, { all: true }).catch(() => []);
    if (found.length > 0)
      this.addresses.set(
        host,
        found.map(({ address }) => address),
      );
  }

  /** In random order, to spread the clients, but the server last used comes last. */
  private candidates(): string[] {
    const all = this.settings.servers.flatMap(({ host, port }) =>
      (this.addresses.get(host) ?? []).map((address) => `${address}:${port}`),
    );
    return [...new Set(all)]
      .map((server) => ({ server, rank: server === this.lastServer ? 1 : Math.random() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ server }) => server);
  }
}
