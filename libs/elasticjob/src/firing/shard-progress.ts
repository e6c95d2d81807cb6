import type { LiveJob } from '../cluster/live-job.js';
import { Watched } from '../cluster/loop.js';
import type { Watcher } from '../registry/registry.js';
import { scheduledFiringId } from './request.js';
import { peekRecord, type ShardRecord } from '../shard/record.js';

/** Whether the shard is past this fire time, and has published whatever it had to say about it. */
export function isPast(record: ShardRecord | undefined, time: number): record is ShardRecord {
  if (!record || record.served < time) return false;
  return !(record.unpublished && record.outcomes.at(-1)?.firingId === scheduledFiringId(time));
}

interface Followed {
  readonly record: Watched<ShardRecord | undefined>;
  readonly waiting: Map<() => void, number>;
}

/** Follows a shard once for all the firings that wait for it. One long run can keep thousands of them open. */
export class ShardProgress {
  private readonly followed = new Map<number, Followed>();

  constructor(private readonly job: LiveJob) {}

  whenPast(item: number, time: number, wake: () => void): void {
    const { host, stored, name } = this.job;
    let shard = this.followed.get(item);
    if (!shard) {
      const read = (watcher: Watcher): Promise<ShardRecord | undefined> =>
        peekRecord(host.scope.session, stored.paths.record(item), watcher);
      shard = { record: new Watched(host.scope, read, () => this.release(item), name), waiting: new Map() };
      this.followed.set(item, shard);
    }
    if (isPast(shard.record.value, time)) wake();
    else shard.waiting.set(wake, time);
  }

  stop(): void {
    for (const { record } of this.followed.values()) record.stop();
  }

  private release(item: number): void {
    const { record, waiting } = this.followed.get(item)!;
    for (const [wake, time] of waiting) if (isPast(record.value, time) && waiting.delete(wake)) wake();
    if (waiting.size > 0) return;
    record.stop();
    this.followed.delete(item);
  }
}
