import { type Clock, systemClock } from '../../support/clock.js';
import { ElasticJobError } from '../../support/errors.js';
import { parentOf } from '../paths.js';
import { ANY_VERSION, type CreateMode, type RegistryNode, type Stat } from '../registry.js';
import type { Change } from '../watch-table.js';

/** A session, as the store knows it. It is told of things in the middle of a write, so must not call back at once. */
export interface StoreClient {
  changed(change: Change, path: string): void;
  expired(): void;
}

interface StoredNode {
  data: string;
  version: number;
  modifiedAt: number;
  childrenCreated: number;
  readonly createdAt: number;
  readonly creationOrder: number;
  readonly children: Set<string>;
  readonly mode: CreateMode;
  readonly owner: StoreClient | undefined;
}

export type StoreSnapshot = ReadonlyMap<string, Readonly<StoredNode>>;

/** A synchronous in-memory server with ZooKeeper's semantics. Paths here include the namespace. */
export class EmbeddedStore {
  private nodes: Map<string, StoredNode> = new Map();
  private readonly clients: Set<StoreClient> = new Set();
  private nodesCreated: number = 0;

  constructor(readonly clock: Clock = systemClock) {
    this.wipe();
  }

  get sessionCount(): number {
    return this.clients.size;
  }

  open(client: StoreClient): void {
    this.clients.add(client);
  }

  close(client: StoreClient): void {
    if (this.clients.delete(client)) this.removeWhere((node) => node.owner === client);
  }

  expire(client: StoreClient): void {
    if (this.clients.has(client)) client.expired();
    this.close(client);
  }

  removeMembership(client: StoreClient): void {
    this.removeWhere((node) => node.owner === client && node.mode === 'membership');
  }

  get(path: string, client?: StoreClient): RegistryNode | undefined {
    const node = this.nodes.get(path);
    return node && { data: node.data, stat: statOf(node, client) };
  }

  children(path: string): string[] | undefined {
    const node = this.nodes.get(path);
    return node && [...node.children];
  }

  create(
    wanted: string,
    data: string,
    mode: CreateMode,
    client?: StoreClient,
  ): { path: string } | 'exists' | 'no-parent' {
    const parentPath = parentOf(wanted);
    const parent = this.nodes.get(parentPath);
    if (!parent) return 'no-parent';
    const path = mode === 'ephemeral-sequential' ? wanted + `${parent.childrenCreated}`.padStart(10, '0') : wanted;
    if (this.nodes.has(path)) return 'exists';
    if (parent.owner) throw new ElasticJobError('INVALID_ARGUMENT', `Cannot create ${path}: its parent is ephemeral`);
    this.nodes.set(path, this.newNode(data, mode, mode === 'persistent' ? undefined : client));
    parent.children.add(nameOf(path));
    parent.childrenCreated++;
    this.announce('existence', path);
    this.announce('children', parentPath);
    return { path };
  }

  /** Creates whichever of the node and its ancestors are missing. */
  ensure(path: string): void {
    if (this.nodes.has(path)) return;
    this.ensure(parentOf(path));
    this.create(path, '', 'persistent');
  }

  set(path: string, data: string, version: number, client?: StoreClient): Stat | 'conflict' | 'absent' {
    const node = this.nodes.get(path);
    if (!node) return 'absent';
    if (version !== ANY_VERSION && version !== node.version) return 'conflict';
    node.data = data;
    node.version++;
    node.modifiedAt = this.clock.now();
    this.announce('data', path);
    return statOf(node, client);
  }

  remove(path: string, version: number): 'removed' | 'conflict' | 'absent' | 'not-empty' {
    const node = this.nodes.get(path);
    if (!node) return 'absent';
    if (version !== ANY_VERSION && version !== node.version) return 'conflict';
    if (node.children.size > 0) return 'not-empty';
    this.nodes.delete(path);
    this.nodes.get(parentOf(path))?.children.delete(nameOf(path));
    this.announce('existence', path);
    this.announce('children', parentOf(path));
    return 'removed';
  }

  /** As an operator's `deleteall` does. Sessions go on. */
  removeTree(path: string): void {
    for (const child of this.children(path) ?? []) this.removeTree(`${path}/${child}`);
    this.remove(path, ANY_VERSION);
  }

  /** Every node's data by path. */
  dump(): Record<string, string> {
    return Object.fromEntries([...this.nodes].map(([path, node]) => [path, node.data]));
  }

  /** A backup of the persistent nodes. */
  snapshot(): StoreSnapshot {
    return copyPersistent(this.nodes);
  }

  /** Puts a backup in place of the data. Every session expires. */
  restore(snapshot: StoreSnapshot): void {
    for (const client of this.clients) client.expired();
    this.clients.clear();
    this.nodes = copyPersistent(snapshot);
    for (const node of this.nodes.values()) this.nodesCreated = Math.max(this.nodesCreated, node.creationOrder);
  }

  /** Loses all data. Every session expires. */
  wipe(): void {
    this.restore(new Map([['/', this.newNode('', 'persistent', undefined)]]));
  }

  private newNode(data: string, mode: CreateMode, owner: StoreClient | undefined): StoredNode {
    const now = this.clock.now();
    const creationOrder = ++this.nodesCreated;
    return {
      data,
      version: 0,
      modifiedAt: now,
      childrenCreated: 0,
      createdAt: now,
      creationOrder,
      children: new Set(),
      mode,
      owner,
    };
  }

  private removeWhere(matches: (node: StoredNode) => boolean): void {
    for (const [path, node] of this.nodes) if (matches(node)) this.remove(path, ANY_VERSION);
  }

  private announce(change: Change, path: string): void {
    for (const client of this.clients) client.changed(change, path);
  }
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

function statOf(node: StoredNode, client: StoreClient | undefined): Stat {
  const { version, createdAt, modifiedAt, creationOrder, children, owner } = node;
  return {
    version,
    createdAt,
    modifiedAt,
    creationOrder,
    childCount: children.size,
    owned: !!owner && owner === client,
  };
}

function copyPersistent(nodes: StoreSnapshot): Map<string, StoredNode> {
  const copy = new Map<string, StoredNode>();
  // A parent was always inserted before its children.
  for (const [path, node] of nodes) {
    if (node.owner) continue;
    copy.get(parentOf(path))?.children.add(nameOf(path));
    copy.set(path, { ...node, children: new Set() });
  }
  return copy;
}
