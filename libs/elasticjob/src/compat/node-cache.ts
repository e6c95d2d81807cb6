import { readIfPresent } from '../registry/nodes.js';
import type { RegistryNode, Session, Watcher } from '../registry/registry.js';
import type { Lane } from './lane.js';

/** A session, or a cache in front of one. */
export interface NodeReader {
  get(path: string): Promise<RegistryNode | undefined>;
  children(path: string): Promise<string[] | undefined>;
}

/** Reads a node once, and again only after it has changed. */
export class NodeCache implements NodeReader {
  /** How many changes have been announced. */
  changes = 0;
  private readonly nodes = new Map<string, Promise<RegistryNode | undefined>>();
  private readonly watchers = new Set<Watcher>();
  /** The paths that have changed, until they are read again, and whether each was there before. */
  private readonly outdated = new Map<string, boolean>();
  private readonly lists = new Map<string, Promise<string[] | undefined>>();

  constructor(
    private readonly session: Session,
    private readonly lane: Lane,
    private readonly onChange: () => void,
    /** A guess that saves a request on the first read. */
    private readonly probablyExists: (path: string) => boolean,
  ) {}

  get(path: string): Promise<RegistryNode | undefined> {
    return this.nodes.get(path) ?? this.load(this.nodes, path, (...how) => this.session.get(path, ...how));
  }

  children(path: string): Promise<string[] | undefined> {
    return this.lists.get(path) ?? this.load(this.lists, path, (...how) => this.session.children(path, ...how));
  }

  /** For when all that is still of interest has been read again. */
  forgetOutdated(): void {
    this.outdated.clear();
  }

  stop(): void {
    for (const watcher of this.watchers) watcher.spent = true;
  }

  private load<Value>(
    entries: Map<string, Promise<Value | undefined>>,
    path: string,
    read: (watcher: Watcher, presumed: boolean) => Promise<Value | undefined>,
  ): Promise<Value | undefined> {
    let found = false;
    const changed: Watcher = (): void => {
      if (!this.watchers.delete(changed)) return;
      changed.spent = true;
      entries.delete(path);
      this.outdated.set(path, found);
      this.changes++;
      this.onChange();
    };
    this.watchers.add(changed);
    const foundBefore = this.outdated.get(path);
    this.outdated.delete(path);
    const value = this.lane.run(() =>
      foundBefore === undefined && !this.probablyExists(path)
        ? readIfPresent(this.session, path, changed, () => read(changed, true))
        : read(changed, foundBefore ?? true),
    );
    entries.set(path, value);
    value.then(
      (node) => (found = node !== undefined),
      () => entries.delete(path),
    );
    return value;
  }
}
