import { putNode } from '../registry/nodes.js';
import type { Session, Stat } from '../registry/registry.js';
import { clusterPaths } from './paths.js';

/**
 * Notices that ZooKeeper was restored from a backup: a node has a lower version than this process has seen. It looks
 * at the record that it wrote last, and at one node that every instance keeps raising, for the writes of others.
 */
export class Pulse {
  /** What was due up to this time may have run, though no record says so. */
  forgottenUntil = 0;
  private lastBeat?: Stat;
  private lastPath = '';
  private lastWrite?: Stat;

  noteWrite(path: string, stat: Stat): void {
    this.lastPath = path;
    this.lastWrite = stat;
  }

  /** True when the tree went back. `activeUntil` is the last moment at which this process could have run anything. */
  async check(session: Session, activeUntil: number): Promise<boolean> {
    const wentBack = async (path: string, seen: Stat | undefined): Promise<boolean> => {
      const stat = seen && (await session.exists(path));
      return stat !== undefined && stat.createdAt === seen?.createdAt && stat.version < seen.version;
    };
    const verdicts = await Promise.all([
      wentBack(clusterPaths.pulse, this.lastBeat),
      wentBack(this.lastPath, this.lastWrite),
    ]);
    if (!verdicts.includes(true)) return false;
    this.lastBeat = this.lastWrite = undefined;
    this.forgottenUntil = activeUntil;
    return true;
  }

  async beat(session: Session): Promise<void> {
    this.lastBeat = await putNode(session, clusterPaths.pulse, '');
  }
}
