import type { LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import type { Scope } from '../cluster/scope.js';
import { storeRequest } from '../firing/request.js';
import { readIfPresent, removeNode, removeTree } from '../registry/nodes.js';
import type { Stat } from '../registry/registry.js';
import { derivedId } from '../support/ids.js';
import { LIMITS } from '../support/limits.js';
import { isNodeInstance, JAVA_TOOLS, type JavaPaths } from './java-paths.js';
import type { Lane } from './lane.js';

/** Longer than Java takes to address every instance. */
const KEPT_FOR = 10_000;

/**
 * The leader's part in a trigger from Java. Java makes the node `trigger` anew and then gives it a child for each
 * instance. So the parent names the request, however many children there are and whichever leader finds them.
 */
export class JavaTriggers {
  private readonly loop: Loop;
  /** Whether a watch stands, or is being set, that will tell of the next trigger. */
  private watching = false;
  private looked = false;

  constructor(
    private readonly scope: Scope,
    jobName: string,
    private readonly paths: JavaPaths,
    private readonly lane: Lane,
    private readonly leading: () => LiveJob | undefined,
  ) {
    this.loop = new Loop(scope, () => this.step(), jobName);
  }

  update(): void {
    if (!this.watching && this.leading()) this.loop.wake();
  }

  stop(): void {
    this.loop.stop();
  }

  private async step(): Promise<void> {
    const { scope, paths } = this;
    const { session } = scope;
    this.watching = false;
    if (!this.leading()) return;
    const { wake } = this.loop;
    const read = (): Promise<[string[] | undefined, Stat | undefined]> =>
      Promise.all([session.children(paths.trigger, wake), session.exists(paths.trigger)]);
    // Only the first look, which every job takes at boot, waits its turn: the next trigger wipes out this one.
    const look = this.looked ? read() : this.lane.run(() => readIfPresent(session, paths.trigger, wake, read));
    this.watching = true;
    const [addressees = [], parent] = (await look) ?? [];
    this.watching = false;
    this.looked = true;
    const job = this.leading();
    if (!job) return;
    if (parent) {
      if (addressees.some(isNodeInstance)) await this.request(job, parent);
      await Promise.all(addressees.map((id) => removeTree(session, `${paths.trigger}/${id}`)));
      const left = parent.createdAt + KEPT_FOR - session.serverTime();
      if (left > 0) this.loop.wakeBy(scope.now() + Math.ceil(left));
      else await removeNode(session, paths.trigger);
    }
    this.watching = true;
  }

  private async request(job: LiveJob, { createdAt, creationOrder }: Stat): Promise<void> {
    const { scope } = this;
    const { session } = scope;
    const { stored } = job;
    const scheduledTime = Math.round(createdAt + scope.clockOffset);
    if (scheduledTime <= (stored.plan.javaUntil ?? -Infinity)) return;
    const id = `run-${derivedId(createdAt, creationOrder).slice(0, 16)}`;
    // The queue is read first, as a request leaves it last.
    const [queue, queued, begun] = await Promise.all(
      [stored.paths.queue, stored.paths.queued(id), stored.paths.firing(id)].map((path) => session.exists(path)),
    );
    if (queued || begun) return;
    if ((queue?.childCount ?? 0) >= LIMITS.queuedRequests) {
      const problem = `A trigger from Java is dropped, since ${LIMITS.queuedRequests} requests are queued.`;
      return job.report('coordination-failed', problem);
    }
    if (!(await storeRequest(scope, stored, id, { source: 'MANUAL', scheduledTime, actor: JAVA_TOOLS }))) return;
    const detail = JSON.stringify({ id });
    scope.events.emit({ type: 'operation', operation: 'trigger', actor: JAVA_TOOLS, jobName: job.name, detail });
  }
}
