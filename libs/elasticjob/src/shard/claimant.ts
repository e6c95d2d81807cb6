import type { LiveJob } from '../cluster/live-job.js';
import type { Scope } from '../cluster/scope.js';
import { Attempt } from '../execution/attempt.js';
import type { ListenerService } from '../listener/listener-service.js';
import { SessionEndedError } from '../registry/registry.js';
import type { Cancel } from '../support/clock.js';
import { deferred } from '../support/waiting.js';
import { isCancelled, replacedAt, stillStands } from './decide.js';
import type { ShardOutcome } from './outcome.js';
import type { RecordStore } from './record-store.js';
import { describeRun, type Run, type ShardName, type ShardRecord, type Slot } from './record.js';
import { claim, type Ending, type Moment, settle } from './transitions.js';

export function momentOf({ host: { scope, journal }, stored }: LiveJob, shard: ShardName): Moment {
  return {
    shard,
    plan: stored.plan,
    instanceId: scope.instanceId,
    now: scope.now(),
    serverTime: scope.session.serverTime(),
    isPending: (id) => journal?.isPending(id) ?? false,
  };
}

/** The life of one shard's claims on this instance: take one, run under it, and release it with an outcome. */
export class Claimant {
  private readonly scope: Scope;
  private readonly item: number;
  private attempt?: Attempt;
  private cancelReplacement?: Cancel;
  /** Checkpoints and the release of a claim go one at a time. */
  private claimWrites: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly job: LiveJob,
    private readonly name: ShardName,
    private readonly store: RecordStore,
    private readonly listeners: ListenerService,
  ) {
    this.scope = job.host.scope;
    this.item = name.item;
  }

  /** `onReturned` is called once the handler is out of the way, before its outcome is stored. */
  async serve(record: ShardRecord, slot: Slot, onReturned: () => void): Promise<'tried' | 'no-lease'> {
    const { job, item } = this;
    const claimed = claim(record, slot, momentOf(this.job, this.name));
    const { run, token } = claimed;
    const attempt = new Attempt(job, describeRun(this.name, run, token), run, (checkpoint) =>
      this.saveCheckpoint(token, checkpoint),
    );
    const group = this.listeners.enter(slot, item);
    let outcome: ShardOutcome | undefined;
    const owner = this.scope.instanceId;
    job.memory.unsettled.set(item, { owner, token, ending: { kind: 'unstarted' } });
    try {
      if (!(await (job.host.lastClaim = this.store.write(claimed)))) return 'tried';
      const current = job.planIsFresh || (await job.catchUp());
      const { plan, timeline } = job.stored;
      const stands =
        current && job.owns(item) && (record.run !== undefined || stillStands({ plan, timeline, record, item }, slot));
      job.memory.unsettled.delete(item);
      const ending: Ending = stands ? await this.execute(attempt, group?.before()) : { kind: 'unstarted' };
      job.memory.unsettled.set(item, { owner, token, ending });
      onReturned();
      if (group) await group.hookClaimed;
      // The outcome would queue behind the claims in flight anyway, and sent now it would take their processor time.
      await job.host.lastClaim?.catch(() => undefined);
      outcome = await this.release(attempt, ending);
      job.memory.unsettled.delete(item);
      return stands && ending.kind === 'unstarted' ? 'no-lease' : 'tried';
    } finally {
      if (job.gone) onReturned();
      group?.leave(item, outcome);
    }
  }

  /** Aborts the run if the plan, or the state of this instance, now says so. */
  review(): void {
    const { job, item, attempt } = this;
    if (!attempt) return;
    const { plan, timeline } = job.stored;
    if (isCancelled(plan, attempt.run.slot, item)) attempt.abort('cancelled');
    if (plan.settings.resumable && job.draining) attempt.abort('shutdown');
    this.cancelReplacement?.();
    const time = replacedAt({ plan, timeline, item, keepsSchedule: job.host.keepsSchedule }, attempt.run);
    this.cancelReplacement =
      time === undefined ? undefined : this.scope.timers.at(time, () => attempt.abort('replaced'));
  }

  /** For when the claim may no longer hold. False if nothing is running. */
  abort(): boolean {
    this.attempt?.abort('lease-lost');
    return this.attempt !== undefined;
  }

  private async execute(attempt: Attempt, prepare: Promise<void> | undefined): Promise<Ending> {
    const { job, item } = this;
    const { takenFrom } = attempt.run;
    if (takenFrom !== undefined)
      this.scope.events.emit({ type: 'failed-over', jobName: job.name, shardingItem: item, from: takenFrom });
    const unwound = deferred();
    job.memory.unwinding.set(item, unwound.promise);
    job.host.runs.add(attempt);
    this.attempt = attempt;
    this.review();
    const ending = await attempt.execute(prepare);
    this.attempt = undefined;
    this.cancelReplacement?.();
    job.host.runs.delete(attempt);
    job.memory.unwinding.delete(item);
    unwound.resolve();
    return ending;
  }

  private async release(attempt: Attempt, ending: Ending): Promise<ShardOutcome | undefined> {
    const chance = this.scope.random();
    let outcome: ShardOutcome | undefined;
    const released = await this.changeClaim(attempt.info.fencingToken, (record, run) => {
      const settled = settle(record, run, ending, momentOf(this.job, this.name), chance);
      if (ending.kind !== 'unstarted') outcome = settled.outcomes.at(-1);
      return settled;
    });
    // When the reply was lost and the next assignee has written since, only the record can tell who ended the claim.
    const recorded = released ? outcome : this.store.record?.outcomes.find(({ id }) => id === attempt.info.id);
    if (!outcome || (recorded && recorded.status !== outcome.status)) return undefined;
    this.scope.events.emit({ type: 'run-finished', outcome, log: attempt.log });
    return outcome;
  }

  private async saveCheckpoint(token: number, checkpoint: unknown): Promise<boolean> {
    try {
      return await this.changeClaim(token, (record, run) => ({ ...record, run: { ...run, checkpoint } }));
    } catch (error) {
      if (error instanceof SessionEndedError) return false;
      throw error;
    }
  }

  /** Changes the record for as long as it holds this claim. False when it does not. */
  private changeClaim(token: number, change: (record: ShardRecord, run: Run) => ShardRecord): Promise<boolean> {
    const write = async (): Promise<boolean> => {
      for (;;) {
        const record = this.store.record ?? (await this.store.load());
        if (record?.token !== token || record.run?.owner !== this.scope.instanceId) return false;
        if (await this.store.write(change(record, record.run))) return true;
      }
    };
    return (this.claimWrites = this.claimWrites.then(write, write));
  }
}
