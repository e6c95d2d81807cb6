import type { Watcher } from './registry.js';

/** What happened to a node: it was created or removed, its data changed, or its list of children did. */
export type Change = 'existence' | 'data' | 'children';
export type WatchKind = Exclude<Change, 'existence'>;

const LEAST_BETWEEN_SWEEPS = 64;

/** One session's one-shot watches. */
export class WatchTable {
  private readonly watchers: Record<WatchKind, Map<string, Watcher[]>> = { data: new Map(), children: new Map() };

  private addedSinceSweep = 0;
  private keptBySweep = 0;

  add(kind: WatchKind, path: string, watcher: Watcher | undefined): void {
    if (!watcher || watcher.spent) return;
    const present = this.watchers[kind].get(path);
    if (!present) this.watchers[kind].set(path, [watcher]);
    else if (!present.includes(watcher)) present.push(watcher);
    // As rarely as the table is large, which makes the cost of each addition constant.
    if (++this.addedSinceSweep > this.keptBySweep + LEAST_BETWEEN_SWEEPS) this.dropSpent();
  }

  /** Removes and returns the watchers that hear of this change. */
  take(change: Change, path: string): Watcher[] {
    if (change === 'existence') return [...new Set([...this.take('data', path), ...this.take('children', path)])];
    const watchers = this.watchers[change].get(path);
    this.watchers[change].delete(path);
    return watchers ?? [];
  }

  takeAll(): Watcher[] {
    const paths = new Set([...this.watchers.data.keys(), ...this.watchers.children.keys()]);
    return [...paths].flatMap((path) => this.take('existence', path));
  }

  private dropSpent(): void {
    this.addedSinceSweep = this.keptBySweep = 0;
    for (const byPath of Object.values(this.watchers)) {
      for (const [path, watchers] of byPath) {
        const kept = watchers.filter(({ spent }) => !spent);
        this.keptBySweep += kept.length;
        if (kept.length === 0) byPath.delete(path);
        else if (kept.length < watchers.length) byPath.set(path, kept);
      }
    }
  }
}
