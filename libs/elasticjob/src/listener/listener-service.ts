import type { LiveJob } from '../cluster/live-job.js';
import { claimBeforeHooks, type ClaimedHook } from '../firing/hooks.js';
import type { ShardOutcome } from '../shard/outcome.js';
import type { Slot } from '../shard/record.js';
import { sortedItems } from '../support/items.js';
import { callListeners, shardingContexts } from './sharding-contexts.js';

/** The shards of one firing that this instance starts together. */
class ListenerGroup {
  private readonly items = new Set<number>();
  private readonly outcomes: ShardOutcome[] = [];
  private present = 0;
  private prepared?: Promise<void>;
  /** A shard that is aborted must wait for this before it reports, or the hook could begin after its firing ended. */
  hookClaimed?: Promise<ClaimedHook | void>;
  private heard = false;

  constructor(
    private readonly job: LiveJob,
    private readonly slot: Slot,
    private readonly onEmpty: () => void,
  ) {}

  enter(item: number): void {
    this.items.add(item);
    this.present++;
  }

  /** The firing's hook, then this instance's listeners. Every shard of the group waits for the same calls. */
  before(): Promise<void> {
    return (this.prepared ??= this.prepare());
  }

  /** Without an outcome: the shard did not run after all. */
  leave(item: number, outcome: ShardOutcome | undefined): void {
    if (outcome) this.outcomes.push(outcome);
    else if (!this.outcomes.some(({ shardingItem }) => shardingItem === item)) this.items.delete(item);
    if (--this.present > 0) return;
    this.onEmpty();
    if (this.prepared) void this.finish();
  }

  private async prepare(): Promise<void> {
    const { job, slot } = this;
    if (slot.awaited)
      this.hookClaimed = claimBeforeHooks(job, slot).catch((error) => job.host.scope.reportFailure(error, job.name));
    await (
      await this.hookClaimed
    )?.over;
    if (this.present === 0) return;
    this.heard = true;
    const contexts = shardingContexts(job, slot, sortedItems(this.items));
    await callListeners(job, job.code.listeners ?? [], (listener) => listener.beforeJobExecuted?.(contexts));
  }

  private async finish(): Promise<void> {
    if (!this.heard) return;
    const { job, slot } = this;
    const run = { label: `the listeners of ${job.name}` };
    job.host.runs.add(run);
    await this.prepared;
    const contexts = shardingContexts(job, slot, sortedItems(this.items), this.outcomes);
    await callListeners(job, job.code.listeners ?? [], (listener) => listener.afterJobExecuted?.(contexts));
    job.host.runs.delete(run);
  }
}

/** Calls a job's listeners once per instance and firing, as ElasticJob does, though each shard runs on its own. */
export class ListenerService {
  private readonly groups = new Map<string, ListenerGroup>();

  constructor(private readonly job: LiveJob) {}

  /** Called before the claim, when the shards that are due together have not drifted apart yet. */
  enter(slot: Slot, item: number): ListenerGroup | undefined {
    const { listeners, onceListeners } = this.job.code;
    if (!listeners?.length && !onceListeners?.length) return undefined;
    let group = this.groups.get(slot.firingId);
    if (!group) {
      group = new ListenerGroup(this.job, slot, () => this.groups.delete(slot.firingId));
      this.groups.set(slot.firingId, group);
    }
    group.enter(item);
    return group;
  }
}
