import { createNode, removeNode } from '../registry/nodes.js';
import type { Watcher } from '../registry/registry.js';
import { Loop, Watched } from './loop.js';
import { jobPaths } from './paths.js';
import type { Scope } from './scope.js';

/** Long enough for a recursive delete by hand to reach the parent, and so tell itself from a shutdown order. */
export const SETTLING_TIME = 1000;
const SERVER_TIME_SLACK = 250;

export interface MembershipOwner {
  /** Whether this instance can take the job's work now. */
  wantsMembership(): boolean;
  /** How often the keeper has withdrawn this session's memberships. */
  withdrawals(): number;
  instanceData(): string;
  membersChanged(): void;
  /** Someone deleted this instance's node and nothing else: ElasticJob's order to shut the job down here. */
  orderedToStop(): void;
}

/** Keeps this instance in a job's `instances`, or out of them, and knows who else is there. */
export class Membership {
  readonly ids: Watched<readonly string[]>;
  private readonly loop: Loop;
  private readonly path: string;
  private joined?: { readonly serverTime: number; readonly withdrawals: number; missedAt?: number };

  constructor(
    private readonly scope: Scope,
    private readonly jobName: string,
    private readonly owner: MembershipOwner,
  ) {
    const parent = jobPaths.instances(jobName);
    this.path = `${parent}/${scope.instanceId}`;
    this.loop = new Loop(scope, () => this.step(), jobName);
    const changed = (): void => {
      this.loop.wake();
      owner.membersChanged();
    };
    let presumed = true;
    const read = async (watcher: Watcher): Promise<string[]> => {
      const ids = await scope.session.children(parent, watcher, presumed);
      presumed = ids !== undefined;
      return ids ?? [];
    };
    this.ids = new Watched(scope, read, changed, jobName);
  }

  get present(): boolean {
    return this.ids.value?.includes(this.scope.instanceId) ?? false;
  }

  wake(): void {
    this.loop.wake();
  }

  idle(): Promise<void> {
    return this.loop.idle();
  }

  /** Leaves, and stops watching. */
  stop(): void {
    this.ids.stop();
    this.loop.stop();
    const leave = async (): Promise<void> => {
      await this.loop.idle();
      if (this.joined && !this.scope.ended) await removeNode(this.scope.session, this.path);
    };
    leave().catch((error) => this.scope.reportFailure(error, this.jobName));
  }

  private async step(): Promise<void> {
    const { scope, owner, joined } = this;
    if (!owner.wantsMembership()) {
      if (joined) await removeNode(scope.session, this.path);
      this.joined = undefined;
      return;
    }
    if (joined?.withdrawals === owner.withdrawals()) {
      if (!this.ids.fresh || this.present) return;
      const settled = (joined.missedAt ??= scope.now()) + SETTLING_TIME;
      if (scope.now() < settled) return this.loop.wakeBy(settled);
      const parent = await scope.session.exists(jobPaths.instances(this.jobName));
      if (!owner.wantsMembership()) return this.loop.wake();
      if (parent && parent.createdAt <= joined.serverTime + SERVER_TIME_SLACK) {
        this.joined = undefined;
        return owner.orderedToStop();
      }
      scope.report('repaired', `${jobPaths.instances(this.jobName)} was deleted and has been rebuilt.`, this.jobName);
    }
    const withdrawals = owner.withdrawals();
    const options = { mode: 'membership', below: jobPaths.root(this.jobName) } as const;
    const created = await createNode(scope.session, this.path, owner.instanceData(), options);
    this.joined = created === 'no-parent' ? undefined : { serverTime: scope.session.serverTime(), withdrawals };
  }
}
