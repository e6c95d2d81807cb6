import type { LiveJob } from '../cluster/live-job.js';
import { removeNode } from '../registry/nodes.js';
import { newerFormatMessage, type Unreadable } from '../registry/stored.js';
import { Completion } from './completion.js';
import { scheduledTimeOf } from './request.js';
import { Retention } from './retention.js';
import { ShardProgress } from './shard-progress.js';

/** The leader's care of a job's open firings. */
export class FiringSupervisor {
  private readonly open = new Map<string, Completion>();
  private readonly reported = new Set<string>();
  private readonly retention: Retention;
  private readonly progress: ShardProgress;
  private planVersion?: number;

  constructor(
    private readonly job: LiveJob,
    private readonly onRequestServed: () => void,
  ) {
    this.retention = new Retention(job);
    this.progress = new ShardProgress(job);
  }

  /** Called when the queue or the plan has changed. */
  update(): void {
    const queue = this.job.queue.value;
    if (!queue) return;
    const planChanged = this.planVersion !== this.job.stored.stat.version;
    this.planVersion = this.job.stored.stat.version;
    for (const [id, completion] of this.open) {
      if (queue.requests.has(id) || queue.scheduled.has(id)) {
        // A finished firing can be queued again, by a repeated key or a shard that was slow.
        if (planChanged || completion.finished) completion.loop.wake();
        continue;
      }
      completion.loop.stop();
      this.open.delete(id);
      this.retention.soon();
      if (scheduledTimeOf(id) === undefined) this.onRequestServed();
    }
    for (const [id, origin] of [...queue.requests, ...queue.scheduled]) {
      if (!this.open.has(id)) this.open.set(id, new Completion(this.job, this.progress, id, origin));
    }
    for (const [id, fault] of queue.unreadable) this.setAside(id, fault);
  }

  /** Completes what can be completed now. */
  async flush(): Promise<void> {
    await this.job.queue.idle();
    await Promise.all([...this.open.values()].map((completion) => completion.loop.idle()));
  }

  stop(): void {
    for (const completion of this.open.values()) completion.loop.stop();
    this.retention.stop();
    this.progress.stop();
  }

  private setAside(id: string, fault: Unreadable): void {
    if (this.reported.has(id)) return;
    this.reported.add(id);
    const { scope } = this.job.host;
    const path = this.job.stored.paths.queued(id);
    if (fault === 'newer') return this.job.report('newer-format', newerFormatMessage(path));
    this.job.report('repaired', `The request ${path} was garbled and has been removed. Trigger it again.`);
    removeNode(scope.session, path).catch((error) => scope.reportFailure(error, this.job.name));
  }
}
