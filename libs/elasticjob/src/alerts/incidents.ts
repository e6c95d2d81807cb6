import type { ObservedInstance } from '../history/observed-instance.js';
import type { Session } from '../registry/registry.js';
import type { AlertKind } from './alert.js';
import { toAlert } from './alert-text.js';
import { nodeName, watchIncidents } from './incident-nodes.js';
import { type IncidentName, type Policy, type Topic, WHOLE_JOB } from './incident.js';
import type { Routes } from './routes.js';
import { TrackedIncident, type TrackingContext } from './tracked-incident.js';

export interface Fault {
  readonly kind: AlertKind;
  readonly jobName?: string;
  /** The shard that stays bad until it is cleared, or `WHOLE_JOB`. Unset: nothing will clear it. */
  readonly item?: number;
  readonly detail: string;
}

const FAILING: readonly AlertKind[] = ['failed', 'timed-out', 'lost'];

/**
 * Turns faults and recoveries into notices. Incidents are kept per channel, so instances that have a channel in common
 * tell it once, and one that lacks a channel never uses up its notice.
 */
export class Incidents {
  /** By job, then by node. A job without an incident is absent, which is all that a healthy run looks up. */
  private readonly tracked = new Map<string | undefined, Map<string, TrackedIncident>>();
  private readonly context: TrackingContext;
  private readonly byNode = new Map<string, TrackedIncident>();
  private watched?: Session;
  private closed = false;

  constructor(
    private readonly routes: Routes,
    policy: Policy,
    private readonly instance: ObservedInstance,
  ) {
    this.context = {
      instance,
      policy,
      senderFor: ({ jobName, channel }) => {
        const outbox = routes.outboxesOf(jobName).find(({ id }) => id === channel);
        return outbox && ((incident, notice) => outbox.put(toAlert(incident, notice, instance)));
      },
      forget: (name) => {
        const ofJob = this.tracked.get(name.jobName);
        const node = nodeName(name);
        this.byNode.delete(node);
        if (ofJob?.delete(node) && ofJob.size === 0) this.tracked.delete(name.jobName);
      },
    };
  }

  /** Follows the cluster's incidents on the current session. */
  async watch(): Promise<void> {
    const session = await this.instance.engine().session();
    if (session === this.watched || this.closed) return;
    this.watched = session;
    // What the last session saw may be gone. The reads below bring back what is not.
    for (const tracked of [...this.byNode.values()]) tracked.update(undefined);
    watchIncidents(session, (node, incident) => {
      if (this.closed) return;
      const name = incident && { channel: incident.channel, topic: incident.topic, jobName: incident.jobName };
      (name ? this.track(name) : this.byNode.get(node))?.update(incident);
    });
  }

  report({ kind, jobName, item, detail }: Fault): void {
    if (this.closed) return;
    const topic = FAILING.includes(kind) ? 'failing' : kind;
    for (const { id } of this.routes.outboxesOf(jobName)) {
      this.track({ channel: id, topic, jobName }).observe((seen) => {
        seen.fault = { kind, detail, momentary: item === undefined };
        seen.jobRemoved = false;
        if (item !== undefined) seen.isBad.set(item, true);
        if (item !== undefined && item >= (seen.shardCount ?? Infinity)) seen.shardCount = undefined;
      });
    }
  }

  clear(
    topics: readonly Topic[],
    jobName: string | undefined,
    item: number = WHOLE_JOB,
    shardCount: number = Infinity,
  ): void {
    for (const tracked of this.tracked.get(jobName)?.values() ?? []) {
      if (!topics.includes(tracked.name.topic) || !tracked.awaits(item, shardCount)) continue;
      tracked.observe((seen) => {
        seen.isBad.set(item, false);
        seen.shardCount = shardCount;
      });
    }
  }

  /** Closes, without a notice, the incidents of jobs that no longer exist. */
  keepOnly(jobNames: ReadonlySet<string>): void {
    for (const tracked of this.byNode.values()) {
      const { jobName } = tracked.name;
      if (tracked.isOpen && jobName !== undefined && !jobNames.has(jobName))
        tracked.observe((seen) => (seen.jobRemoved = true));
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.byNode.values()].map((tracked) => tracked.close()));
  }

  private track(name: IncidentName): TrackedIncident {
    const ofJob = this.tracked.get(name.jobName) ?? new Map<string, TrackedIncident>();
    const node = nodeName(name);
    const tracked = ofJob.get(node) ?? new TrackedIncident(name, this.context);
    this.tracked.set(name.jobName, ofJob.set(node, tracked));
    this.byNode.set(node, tracked);
    return tracked;
  }
}
