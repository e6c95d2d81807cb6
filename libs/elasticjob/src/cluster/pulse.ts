import { putNode } from '../registry/nodes.js';
import type { Session } from '../registry/registry.js';
import { clusterPaths } from './paths.js';

/**
 * Notices that ZooKeeper was restored from a backup. Every instance keeps raising one node's version, so a version
 * below one that this process has seen means that the tree went back in time.
 */
export class Pulse {
  /** What was due up to this time may have run, though no record says so. */
  forgottenUntil = 0;
  private seen?: { readonly createdAt: number; readonly version: number };

  /** True when the tree went back. `activeUntil` is the last moment at which this process could have run anything. */
  async check(session: Session, activeUntil: number): Promise<boolean> {
    const { seen } = this;
    const stat = await session.exists(clusterPaths.pulse);
    if (!seen || stat?.createdAt !== seen.createdAt || stat.version >= seen.version) return false;
    this.seen = undefined;
    this.forgottenUntil = activeUntil;
    return true;
  }

  async beat(session: Session): Promise<void> {
    this.seen = await putNode(session, clusterPaths.pulse, '');
  }
}
