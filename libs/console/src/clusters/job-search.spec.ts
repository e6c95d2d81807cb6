import { expect, it } from '@jest/globals';
import { relatedJobs, searchJobs } from './job-search.js';

const nameOf = (n) => `tenant-${String(n).padStart(4, '0')}`;
const jobs = Array.from({ length: 5000 }, (_, n) => ({
  name: nameOf(n),
  description: n % 2 ? 'Weekly Report' : 'Daily report',
  status: n === 4321 ? 'overdue' : n % 1000 === 999 ? 'failing' : n % 3 ? 'ok' : 'running',
  dependsOn: n > 0 ? [nameOf(n - 1)] : [],
}));
const search = (query) => searchJobs(jobs, { search: '', sort: 'status', offset: 0, limit: 50, ...query });

it('pages through every job once, the most urgent first and the rest by name', () => {
  const names = Array.from({ length: 10 }, (_, page) => search({ offset: page * 500, limit: 500 }).jobs)
    .flat()
    .map(({ name }) => name);
  expect(new Set(names).size).toBe(5000);
  expect(names.slice(0, 9)).toEqual([4321, 999, 1999, 2999, 3999, 4999, 0, 1, 2].map(nameOf));
});

it('needs every word, in any case, and takes none as a pattern', () => {
  expect(search({ search: ' WEEKLY  nt-43 ' }).total).toBe(50);
  expect(search({ search: 'nt-4', status: 'unhealthy' }).jobs.map(({ name }) => name)).toEqual(
    [4321, 4999].map(nameOf),
  );
  expect(search({ search: '.*' }).total).toBe(0);
});

it('cuts a long chain of dependencies to the nearest jobs on both sides', () => {
  const { jobs: related, truncated } = relatedJobs(jobs, nameOf(2500));
  expect([related.length, truncated]).toEqual([60, true]);
  expect(related.map(({ name }) => name)).toEqual(expect.arrayContaining([2499, 2500, 2501].map(nameOf)));
});
