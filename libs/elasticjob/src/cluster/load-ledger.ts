import type { Assignment } from './assignment.js';

/** The load on each instance from the jobs that this one knows, kept as a running sum for the balanced strategy. */
export class LoadLedger {
  private readonly totals = new Map<string, number>();
  private readonly jobs = new Map<string, { assignment: Assignment; load: number }>();

  record(jobName: string, assignment: Assignment, load: number): void {
    this.addJob(this.totals, jobName, -1);
    this.jobs.set(jobName, { assignment, load });
    this.addJob(this.totals, jobName, 1);
  }

  forget(jobName: string): void {
    this.addJob(this.totals, jobName, -1);
    this.jobs.delete(jobName);
  }

  without(jobName: string): Map<string, number> {
    const others = new Map(this.totals);
    this.addJob(others, jobName, -1);
    return others;
  }

  private addJob(totals: Map<string, number>, jobName: string, sign: 1 | -1): void {
    const job = this.jobs.get(jobName);
    for (const [id, items] of Object.entries(job?.assignment ?? {})) {
      const total = (totals.get(id) ?? 0) + sign * items.length * job!.load;
      // Fractional loads do not sum back to exactly zero.
      if (total > 1e-9) totals.set(id, total);
      else totals.delete(id);
    }
  }
}
