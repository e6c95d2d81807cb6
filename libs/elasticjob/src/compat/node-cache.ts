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
  private readonly lists = new Map<string, Promise<string[] | undefined>>();

  constructor(
    private readonly session: Session,
    private readonly lane: Lane,
    private readonly onChange: () => void,
  ) {}

  get(path: string): Promise<RegistryNode | undefined> {
    return this.nodes.get(path) ?? this.load(this.nodes, path, (watcher) => this.session.get(path, watcher));
  }

  children(path: string): Promise<string[] | undefined> {
    return this.lists.get(path) ?? this.load(this.lists, path, (watcher) => this.session.children(path, watcher));
  }

  stop(): void {
    for (const watcher of this.watchers) watcher.spent = true;
  }

  private load<Value>(
    entries: Map<string, Promise<Value>>,
    path: string,
    read: (watcher: Watcher) => Promise<Value>,
  ): Promise<Value> {
    const changed: Watcher = (): void => {
      this.watchers.delete(changed);
      entries.delete(path);
      this.changes++;
      this.onChange();
    };
    this.watchers.add(changed);
    const value = this.lane.run(() => read(changed));
    entries.set(path, value);
    value.catch(() => entries.delete(path));
    return value;
  }
}
