import { namespaceRoot } from '../paths.js';
import type { Registry, SessionEvent } from '../registry.js';
import { EmbeddedSession } from './embedded-session.js';
import type { EmbeddedStore } from './embedded-store.js';

/** A client of an in-memory store. Instances in one process that share the store form a cluster. */
export class EmbeddedRegistry implements Registry {
  readonly address: string = 'the embedded registry';
  /** The one opened last, so that a test can expire or withdraw it. */
  latestSession: EmbeddedSession | undefined;
  private readonly root: string;

  constructor(
    private readonly store: EmbeddedStore,
    namespace: string,
    private readonly sessionTimeoutMilliseconds: number = 10_000,
  ) {
    this.root = namespaceRoot(namespace);
  }

  connect(onEvent: (event: SessionEvent) => void): Promise<EmbeddedSession> {
    // ZooKeeper's lease probe brings this node about too.
    this.store.ensure(`${this.root}/_cluster`);
    this.latestSession = new EmbeddedSession(this.store, this.root, this.sessionTimeoutMilliseconds, onEvent);
    return Promise.resolve(this.latestSession);
  }
}
