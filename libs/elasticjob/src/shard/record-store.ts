import { DISTRUST_LIMIT } from '../cluster/cluster-time.js';
import type { JobHost } from '../cluster/live-job.js';
import { jobPaths } from '../cluster/paths.js';

import { createNode, trySet } from '../registry/nodes.js';
import { ReplyLostError, type Stat, type Watcher } from '../registry/registry.js';
import { decode, newerFormatMessage } from '../registry/stored.js';
import { BLANK_RECORD, recordSchema, type ShardName, type ShardRecord } from './record.js';

/** One shard's record, remembered between writes so that a run needs no read. */
export class RecordStore {
  /** What the node held at `version`. Undefined when it must be read. */
  record?: ShardRecord;
  private version = 0;
  /** The last record known, from which a damaged node is rebuilt. */
  private remembered?: ShardRecord;
  private reportedNewer = false;

  constructor(
    private readonly host: JobHost,
    private readonly shard: ShardName,
    private readonly path: string,
    /** False once the job is gone, when a missing record is no damage. */
    private readonly mayRepair: () => Promise<boolean>,
  ) {}

  /** Undefined when there is no record that this release may touch. */
  async load(watcher?: Watcher): Promise<ShardRecord | undefined> {
    for (;;) {
      this.record = undefined;
      const node = await this.host.scope.session.get(this.path, watcher);
      const record = node ? decode(recordSchema, node.data) : 'absent';
      if (typeof record === 'object') {
        // Whoever reads a record may write it next, and drops the outcomes that its own history does not hold.
        this.host.journal?.recover(record.outcomes);
        return this.keep(this.trusted(record), node!.stat.version);
      }
      if (record === 'newer') {
        if (!this.reportedNewer) this.report('newer-format', newerFormatMessage(this.path));
        this.reportedNewer = true;
        return undefined;
      }
      if (!(await this.mayRepair()) || !(await this.repair(node?.stat))) return undefined;
    }
  }

  /** True when the node now holds this record. Otherwise someone else wrote first: load it and decide again. */
  async write(record: ShardRecord): Promise<boolean> {
    const data = JSON.stringify(record);
    this.record = undefined;
    try {
      const result = await this.host.scope.session.set(this.path, data, this.version);
      if (typeof result === 'object') {
        this.keep(record, result.version);
        this.host.pulse.noteWrite(this.path, result);
      }
    } catch (error) {
      if (!(error instanceof ReplyLostError)) throw error;
      const node = await this.host.scope.session.get(this.path);
      if (node?.data === data && node.stat.version > this.version) this.keep(record, node.stat.version);
    }
    return this.record !== undefined;
  }

  private keep(record: ShardRecord, version: number): ShardRecord {
    this.version = version;
    return (this.record = this.remembered = record);
  }

  /** False when the job's own node is gone too. */
  private async repair(stat: Stat | undefined): Promise<boolean> {
    const { session } = this.host.scope;
    // With nothing to go by, no past fire time is safe to run.
    const data = JSON.stringify(
      this.remembered ?? { ...BLANK_RECORD, served: this.host.scope.now(), servedByServer: session.serverTime() },
    );
    const result = stat
      ? await trySet(session, this.path, data, stat.version)
      : await createNode(session, this.path, data, { below: jobPaths.root(this.shard.jobName) });
    if (result === true || result === 'created')
      this.report('repaired', `${this.path} was ${stat ? 'garbled' : 'missing'} and has been rebuilt.`);
    return result !== 'no-parent';
  }

  /** Times from clocks that were far ahead would keep the shard idle until then. */
  private trusted(record: ShardRecord): ShardRecord {
    const written = Math.round(record.servedByServer + this.host.scope.clockOffset);
    if (record.served <= Math.max(written, this.host.scope.now()) + DISTRUST_LIMIT) return record;
    this.report(
      'repaired',
      `${this.path} had served ${new Date(record.served).toISOString()}, by a clock that was ahead. It goes on from now.`,
    );
    return { ...record, served: written, restedAt: written, busyUntil: written };
  }

  private report(kind: 'repaired' | 'newer-format', message: string): void {
    this.host.scope.report(kind, message, this.shard.jobName, this.shard.item);
  }
}
