import type { LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import { removeNode, removeTree } from '../registry/nodes.js';
import { KEYED_PREFIX, scheduledTimeOf } from './request.js';

const MINUTE = 60_000;

interface Rule {
  readonly milliseconds: number;
  readonly count: number;
}

/** Whatever the count, a firing stays for a minute, so that a shard that repeats a step finds it complete. */
const RULES = {
  scheduled: { milliseconds: MINUTE, count: 0 },
  requested: { milliseconds: 60 * MINUTE, count: 1000 },
  keyed: { milliseconds: 7 * 24 * 60 * MINUTE, count: 10_000 },
} satisfies Record<string, Rule>;
const KEPT_GATES = 1000;

function ruleFor(firingId: string): Rule {
  if (scheduledTimeOf(firingId) !== undefined) return RULES.scheduled;
  return firingId.startsWith(KEYED_PREFIX) ? RULES.keyed : RULES.requested;
}

/** Forgets a job's old firings and gates, so that the tree does not grow. It sleeps while there are none. */
export class Retention {
  private readonly loop: Loop;
  private readonly completedAt = new Map<string, number>();

  constructor(private readonly job: LiveJob) {
    this.loop = new Loop(job.host.scope, () => this.step(), job.name);
    // A new leader waits too: a result that a dead instance left unpublished may be on its way.
    this.soon();
  }

  soon(): void {
    this.loop.wakeBy(this.job.host.scope.now() + MINUTE);
  }

  stop(): void {
    this.loop.stop();
  }

  private async step(): Promise<void> {
    await this.forgetFirings();
    if (this.job.stored.plan.settings.dependsOn.length > 0) await this.forgetGates();
  }

  private async forgetFirings(): Promise<void> {
    const { scope } = this.job.host;
    const { session } = scope;
    const { paths } = this.job.stored;
    const ids = (await session.children(paths.firings)) ?? [];
    if (ids.length === 0) return;
    const open = new Set(await session.children(paths.queue));
    const closed = ids.filter((id) => !open.has(id));
    const learn = async (id: string): Promise<void> =>
      void this.completedAt.set(id, (await session.exists(paths.firing(id)))?.modifiedAt ?? 0);
    await Promise.all(closed.filter((id) => !this.completedAt.has(id)).map(learn));

    const newer = new Map<Rule, number>();
    const expired: string[] = [];
    for (const id of closed.sort((a, b) => this.completedAt.get(b)! - this.completedAt.get(a)!)) {
      const rule = ruleFor(id);
      const rank = newer.get(rule) ?? 0;
      newer.set(rule, rank + 1);
      const left = this.completedAt.get(id)! + (rank < rule.count ? rule.milliseconds : MINUTE) - session.serverTime();
      if (left <= 0) expired.push(id);
      else this.loop.wakeBy(scope.now() + Math.max(Math.ceil(left), MINUTE));
    }
    // One at a time: this is housekeeping, and must not hold up the session's claims.
    for (const id of expired) {
      await removeTree(session, paths.firing(id));
      this.completedAt.delete(id);
    }
  }

  private async forgetGates(): Promise<void> {
    const { session } = this.job.host.scope;
    const { gates } = this.job.stored.paths;
    const names = (await session.children(gates)) ?? [];
    if (names.length <= KEPT_GATES) return;
    // By last use, not by scheduled time: a back-fill opens gates for old times.
    const used = await Promise.all(
      names.map(async (name) => ({ name, at: (await session.exists(`${gates}/${name}`))?.modifiedAt ?? 0 })),
    );
    const old = used.sort((a, b) => b.at - a.at).slice(KEPT_GATES);
    await Promise.all(
      old
        .filter(({ at }) => at < session.serverTime() - MINUTE)
        .map(({ name }) => removeNode(session, `${gates}/${name}`)),
    );
  }
}
