import type { Cancel, Clock } from '../support/clock.js';
import { WHOLE_JOB } from './incident.js';
import type { Incidents } from './incidents.js';

/**
 * Alerts when a job that had several instances stays down to one, which is then this one, its leader.
 * A deploy of a single replica also passes from two to one, so company that lasted less than the grace does not count.
 */
export class LoneInstance {
  private readonly timers = new Map<string, Cancel>();
  private readonly accompaniedSince = new Map<string, number>();

  constructor(
    private readonly graceMilliseconds: number,
    private readonly incidents: Incidents,
    private readonly clock: Clock,
    private readonly joinedAt: number = clock.monotonic(),
  ) {}

  membersChanged(jobName: string, count: number, previous: number, instanceId: string): void {
    const now = this.clock.monotonic();
    if (count > 1) {
      // Coming back within the grace is one stretch of company, not a new one.
      if (previous <= 1 && !this.timers.has(jobName)) this.accompaniedSince.set(jobName, now);
      this.incidents.clear(['single-instance'], jobName);
    }
    if (count !== 1) return this.forget(jobName);
    if (previous <= 1 || now - (this.accompaniedSince.get(jobName) ?? this.joinedAt) < this.graceMilliseconds) return;
    this.forget(jobName);
    const detail = `It had ${previous} instances. If ${instanceId} stops too, nothing runs it.`;
    const report = (): void => {
      this.timers.delete(jobName);
      this.incidents.report({ kind: 'single-instance', jobName, item: WHOLE_JOB, detail });
    };
    this.timers.set(jobName, this.clock.after(this.graceMilliseconds, report));
  }

  close(): void {
    for (const jobName of [...this.timers.keys()]) this.forget(jobName);
  }

  private forget(jobName: string): void {
    this.timers.get(jobName)?.();
    this.timers.delete(jobName);
  }
}
