import type { Logger } from '../../support/logger.js';
import { namespaceRoot } from '../paths.js';
import type { Registry, Session, SessionEvent } from '../registry.js';
import type { KeeperSettings } from './protocol.js';
import { parseServerList } from './server-list.js';
import { ZookeeperSession } from './zookeeper-session.js';

export interface ZookeeperOptions {
  readonly serverLists: string;
  readonly namespace: string;
  readonly sessionTimeoutMilliseconds: number;
  readonly connectionTimeoutMilliseconds: number;
  /** `user:password`. Every node created is then open to that user alone. */
  readonly digest?: string | undefined;
}

/** Each session lives in a child process, the keeper: the native driver is never loaded into the application. */
export class ZookeeperRegistry implements Registry {
  readonly address: string;
  private readonly connectionTimeoutMilliseconds: number;
  readonly #settings: KeeperSettings;

  constructor(
    options: ZookeeperOptions,
    private readonly logger: Logger,
  ) {
    const { servers, chroot } = parseServerList(options.serverLists);
    const root = namespaceRoot(chroot + namespaceRoot(options.namespace));
    const { sessionTimeoutMilliseconds, digest } = options;
    this.#settings = { servers, root, sessionTimeoutMilliseconds, digest };
    this.address = options.serverLists.trim();
    this.connectionTimeoutMilliseconds = options.connectionTimeoutMilliseconds;
  }

  async connect(onEvent: (event: SessionEvent) => void): Promise<Session> {
    const session = new ZookeeperSession(this.#settings, this.address, this.logger, onEvent);
    await session.open(this.connectionTimeoutMilliseconds);
    return session;
  }
}
