/**
 * One shard on one instance: read the record, decide, write, and run.
 *
 * The record is the only authority. A handler starts only after a version-checked write has put this session's id
 * there, the plan has been looked at again, and the lease holds. A claim is taken from its owner only when that
 * session's node is gone. Every other instance that believes the shard is its own just loses the write.
 */
import type { LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import { clusterPaths } from '../cluster/paths.js';
import type { Scope } from '../cluster/scope.js';
import { JOINING_ALLOWANCE } from '../cluster/sharding-service.js';
import type { Ticket } from '../execution/capacity.js';
import { overdueAt } from '../execution/overdue.js';
import { publishResult } from '../firing/results.js';
import type { ListenerService } from '../listener/listener-service.js';
import { Claimant, momentOf } from './claimant.js';
import { decide, type Decision, type Snapshot } from './decide.js';
import { RecordStore } from './record-store.js';
import type { ShardName, ShardRecord, Slot } from './record.js';
import { RequestCursor } from './request-cursor.js';
import { CARRIED_OUTCOMES, type Ending, pass, settle } from './transitions.js';

const LEAST_LATENESS = 60_000;
const LEASE_RETRY = 100;

/** Whether a step goes on at once, or rests until something wakes it. */
type Next = 'again' | 'rest';

export class ShardLoop {
  private readonly scope: Scope;
  private readonly name: ShardName;
  private readonly loop: Loop;
  private readonly store: RecordStore;
  private readonly requests: RequestCursor;
  private readonly claimant: Claimant;
  private ticket?: Ticket;
  private waited = false;
  /** Whether others may have written the record since it was read. */
  private stale = false;
  /** Every plan that applies before this time has been announced here. */
  private syncedAt = -Infinity;
  private reportedOverdue?: number;
  private flushedFor?: string;
  /** Set while this instance is out of service and no other has been given the shard. */
  private unattended = false;
  private unattendedUntil = 0;

  constructor(
    private readonly job: LiveJob,
    private readonly item: number,
    listeners: ListenerService,
  ) {
    this.scope = job.host.scope;
    this.name = { jobName: job.name, incarnation: job.stored.plan.incarnation, item };
    this.loop = new Loop(this.scope, () => this.step(), job.name);
    this.store = new RecordStore(job.host, this.name, job.stored.paths.record(item), () => this.jobStands());
    this.requests = new RequestCursor(job, item);
    this.claimant = new Claimant(job, this.name, this.store, listeners);
  }

  wake(): void {
    this.claimant.review();
    this.loop.wake();
  }

  /** Looks at the node again, in case someone changed it by hand. */
  reread(): void {
    this.stale = true;
    this.loop.wake();
  }

  idle(): Promise<void> {
    return this.loop.idle();
  }

  stop(): void {
    this.loop.stop();
    if (!this.claimant.abort()) this.returnTicket();
  }

  private async step(): Promise<void> {
    let next: Next;
    do next = await this.advance();
    while (next === 'again');
  }

  private advance(): Next | Promise<Next> {
    const { job, item, store } = this;
    if (job.gone || !job.planIsFresh) return 'rest';
    // A result is this instance's to publish even if the shard has moved on, as when the last instance stops.
    if (store.record?.unpublished) return this.publish(store.record);
    if (!job.owns(item) || item >= job.stored.plan.layout.total) return this.letGo();
    if (this.unattended) this.unattendedUntil = this.scope.now() - JOINING_ALLOWANCE;
    this.unattended = false;
    const record = this.stale ? undefined : store.record;
    if (!record) return this.load();
    // A run from an earlier session may still be returning. How it ends is what the record should say.
    const unwinding = job.memory.unwinding.get(item);
    if (unwinding) {
      void unwinding.then(this.loop.wake);
      return 'rest';
    }

    if (record.run?.owner !== undefined) return this.watchOwner(record.run.owner);

    // A shard that races through a backlog must not outrun what its record can carry through a crash.
    const { journal } = job.host;
    const oldest = record.outcomes.at(-CARRIED_OUTCOMES / 2);
    if (oldest && journal?.isPending(oldest.id) && this.flushedFor !== oldest.id) {
      this.flushedFor = oldest.id;
      return journal.flush().then(() => 'again');
    }

    const candidate = record.run ? undefined : this.requests.candidate();
    const request = candidate && this.requests.confirmed(candidate, record);
    if (candidate && !request) {
      return this.requests.check(candidate, record).then((open) => {
        // Someone else served it, so the record has changed too.
        if (!open) this.stale = true;
        return 'again';
      });
    }
    const snapshot = this.snapshot(record, request);
    return this.act(snapshot, decide(snapshot));
  }

  private snapshot(stored: ShardRecord, request: Snapshot['request']): Snapshot {
    const { host } = this.job;
    const { plan, timeline } = this.job.stored;
    const now = this.scope.now();
    return {
      plan,
      timeline,
      record: this.waited ? { ...stored, waitedUntil: now } : stored,
      item: this.item,
      instanceId: this.scope.instanceId,
      now,
      request,
      keepsSchedule: host.keepsSchedule,
      lateness: Math.max(LEAST_LATENESS, 2 * this.scope.session.timeoutMilliseconds),
      cutOffUntil: Math.max(host.cutOffUntil, this.unattendedUntil),
      forgottenUntil: host.forgottenUntil,
    };
  }

  private act({ record, now, lateness }: Snapshot, decision: Decision): Next | Promise<Next> {
    if (decision.action === 'start') {
      const { host, pool, stored } = this.job;
      this.ticket ??= host.capacity.request(pool, stored.plan.settings.priority, decision.slot.dueAt, this.loop.wake);
      if (this.ticket.granted) return this.start(record, decision.slot);
      this.waited = true;
      // Noted now and then, so that not even a crash turns the wait into a misfire.
      const noteAt = Math.max(decision.slot.dueAt, this.store.record?.waitedUntil ?? 0) + lateness / 2;
      if (now >= noteAt) return this.store.write({ ...record, waitedUntil: now }).then(() => 'again');
      this.loop.wakeBy(noteAt);
      return 'rest';
    }
    this.returnTicket();
    if (decision.action === 'wait') {
      this.loop.wakeBy(decision.until);
      return 'rest';
    }
    // Passing cannot be taken back, so a write first flushes any announcement of a plan that would run these slots.
    if (decision.times && this.syncedAt < this.job.stored.timeline.dueAt(decision.times.last)) {
      return this.store.write(record).then((written) => {
        if (written) this.syncedAt = now;
        return 'again';
      });
    }
    return this.record(pass(record, decision, momentOf(this.job, this.name)));
  }

  private async load(): Promise<Next> {
    this.stale = false;
    // The first decision needs the queue too, or a request would lose its turn at each handover.
    const [record] = await Promise.all([this.store.load(), this.job.queue.firstRead()]);
    if (!record) this.returnTicket();
    return record ? 'again' : 'rest';
  }

  private async letGo(): Promise<Next> {
    const { record } = this.store;
    const { waited } = this;
    this.unattended = this.job.stored.plan.assignment[this.scope.instanceId]?.includes(this.item) ?? false;
    this.returnTicket();
    // The next assignee must not take the wait for a misfire.
    if (waited && record && !record.run) await this.store.write({ ...record, waitedUntil: this.scope.now() });
    this.stale = true;
    return 'rest';
  }

  private async publish(record: ShardRecord): Promise<Next> {
    const outcome = record.outcomes.at(-1);
    if (outcome) {
      await publishResult(this.scope.session, this.job.stored.paths, outcome);
      this.requests.markServed(outcome.firingId);
    }
    await this.store.write({ ...record, unpublished: undefined });
    return 'again';
  }

  /** Waits for another session's claim, or ends it if that session is gone. */
  private async watchOwner(owner: string): Promise<Next> {
    const { job, scope, item } = this;
    this.returnTicket();
    // The owner is asked about after the record that names it was read, since a list of members can predate it.
    const [record, alive] = await Promise.all([
      this.store.load(this.loop.wake),
      // No run here holds this claim, or this step would not be running.
      owner !== scope.instanceId && scope.session.exists(clusterPaths.node(owner), this.loop.wake),
    ]);
    if (!record) return 'rest';
    const { run, token } = record;
    if (run?.owner !== owner || !job.planIsFresh) return 'again';
    if (!alive) {
      const known = job.memory.unsettled.get(item);
      job.memory.unsettled.delete(item);
      const ending: Ending = known?.owner === owner && known.token === token ? known.ending : { kind: 'died' };
      const settled = settle(record, run, ending, momentOf(this.job, this.name), scope.random());
      if (ending.kind !== 'unstarted') return this.record(settled);
      await this.store.write(settled);
      return 'again';
    }
    const overdue = overdueAt(job.stored, run.startedAt);
    if (overdue > scope.now()) this.loop.wakeBy(overdue);
    else if (this.reportedOverdue !== token) {
      this.reportedOverdue = token;
      job.report(
        'overdue',
        `The run that ${owner} started at ${new Date(run.startedAt).toISOString()} still holds the shard.`,
        item,
      );
    }
    return 'rest';
  }

  /** Writes a record whose last outcome is new. */
  private async record(record: ShardRecord): Promise<Next> {
    if (await this.store.write(record))
      this.scope.events.emit({ type: 'run-finished', outcome: record.outcomes.at(-1)! });
    return 'again';
  }

  private async start(record: ShardRecord, slot: Slot): Promise<Next> {
    if ((await this.claimant.serve(record, slot, () => this.returnTicket())) !== 'no-lease') return 'again';
    this.loop.wakeBy(this.scope.now() + LEASE_RETRY);
    return 'rest';
  }

  private returnTicket(): void {
    this.ticket?.release();
    this.ticket = undefined;
    this.waited = false;
  }

  private async jobStands(): Promise<boolean> {
    return (await this.job.catchUp()) && !this.job.stored.plan.removed;
  }
}
