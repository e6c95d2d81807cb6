import type { LiveJob } from '../cluster/live-job.js';
import { awaitsLayout, type Request } from '../firing/request.js';
import { readFiring } from '../firing/results.js';
import type { Snapshot } from './decide.js';
import type { ShardRecord } from './record.js';

/**
 * Finds the oldest request that a shard has not served. A shard publishes its result before its record moves on, so
 * "no result", seen after reading a record, holds for as long as that record's version does.
 */
export class RequestCursor {
  private served?: Set<string>;
  private checked?: { readonly record: ShardRecord; readonly request: NonNullable<Snapshot['request']> };

  constructor(
    private readonly job: LiveJob,
    private readonly item: number,
  ) {}

  markServed(id: string): void {
    (this.served ??= new Set()).add(id);
  }

  /** The first in line, as far as this instance knows. */
  candidate(): Request | undefined {
    const requests = this.job.queue.value?.requests;
    if (this.served && this.served.size > 2 * (requests?.size ?? 0)) {
      for (const id of this.served) if (!requests?.has(id)) this.served.delete(id);
    }
    if (!requests?.size) return undefined;
    for (const request of requests.values()) {
      const concernsShard = !request.items || request.items.includes(this.item);
      if (concernsShard && !this.served?.has(request.id) && !awaitsLayout(this.job.stored.plan, request))
        return request;
    }
    return undefined;
  }

  /** The candidate, if `check` found it open while the shard had this record. */
  confirmed(candidate: Request, record: ShardRecord): Snapshot['request'] {
    return this.checked?.record === record && this.checked.request.id === candidate.id
      ? this.checked.request
      : undefined;
  }

  /** False when it turns out to be served already. */
  async check(request: Request, record: ShardRecord): Promise<boolean> {
    const { session } = this.job.host.scope;
    const { paths } = this.job.stored;
    // The queue is asked last: results are forgotten only long after their request has left it.
    const [firing, result, queued] = await Promise.all([
      readFiring(session, paths, request.id),
      session.exists(paths.result(request.id, this.item)),
      session.exists(paths.queued(request.id)),
    ]);
    const open = queued !== undefined && !result && !firing?.complete;
    if (open) this.checked = { record, request: { ...request, cancelled: firing?.cancelled ?? false } };
    else this.markServed(request.id);
    return open;
  }
}
