import type { JobStatus, JobSummary } from '../../../elasticjob/src/operations/views.js';

/** Running and idle rank alike, so that rows keep their places while jobs fire. */
const URGENCY: Record<JobStatus, number> = {
  unreadable: 0,
  overdue: 1,
  'no-instances': 2,
  failing: 3,
  paused: 4,
  running: 5,
  ok: 5,
};
const GRAPH_JOBS = 60;

export interface JobSearch {
  readonly search: string;
  readonly status?: JobStatus | 'unhealthy';
  readonly runtime?: JobSummary['runtime'];
  readonly sort: 'status' | 'name' | 'next';
  readonly offset: number;
  readonly limit: number;
}

type StatusCounts = Partial<Record<JobStatus, number>>;

export const isUnhealthy = (job: JobSummary): boolean => URGENCY[job.status] < URGENCY.paused;

export const mostUrgentFirst = (jobs: JobSummary[]): JobSummary[] =>
  jobs.toSorted((a, b) => URGENCY[a.status] - URGENCY[b.status]);

const soonestFirst = (jobs: JobSummary[]): JobSummary[] =>
  jobs.toSorted((a, b) => (a.nextFireTime ?? Number.MAX_VALUE) - (b.nextFireTime ?? Number.MAX_VALUE));

export function countByStatus(jobs: JobSummary[]): StatusCounts {
  const counts: StatusCounts = {};
  for (const { status } of jobs) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

/** `all` is in order of name, which breaks every tie. */
export function searchJobs(
  all: JobSummary[],
  { search, status, runtime, sort, offset, limit }: JobSearch,
): { jobs: JobSummary[]; total: number; counts: StatusCounts } {
  const words = search.toLowerCase().split(/\s+/);
  const found = all.filter((job) => {
    const text = `${job.name} ${job.description} ${job.handler ?? ''}`.toLowerCase();
    return (!runtime || job.runtime === runtime) && words.every((word) => text.includes(word));
  });
  const shown = found.filter(
    (job) =>
      !status ||
      job.status === status ||
      (status === 'paused' ? job.paused : status === 'unhealthy' && isUnhealthy(job)),
  );
  const sorted = sort === 'name' ? shown : sort === 'next' ? soonestFirst(shown) : mostUrgentFirst(shown);
  return { jobs: sorted.slice(offset, offset + limit), total: shown.length, counts: countByStatus(found) };
}

/** The job, what it waits for and what waits for it, nearest first. */
export function relatedJobs(all: JobSummary[], name: string): { jobs: JobSummary[]; truncated: boolean } {
  const reach = (neighbours: (job: JobSummary) => JobSummary[]): JobSummary[] => {
    const reached = new Set(all.filter((job) => job.name === name));
    for (const job of reached) {
      if (reached.size > GRAPH_JOBS) break;
      for (const neighbour of neighbours(job)) reached.add(neighbour);
    }
    return [...reached];
  };
  const ancestors = reach((child) => all.filter((job) => child.dependsOn.includes(job.name)));
  const descendants = reach((parent) => all.filter((job) => job.dependsOn.includes(parent.name)));
  const byDistance = [ancestors, descendants].flatMap((side) => [...side.entries()]).sort(([a], [b]) => a - b);
  const jobs = [...new Set(byDistance.map(([, job]) => job))];
  return { jobs: jobs.slice(0, GRAPH_JOBS), truncated: jobs.length > GRAPH_JOBS };
}
