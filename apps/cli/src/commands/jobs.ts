import { type JobSearch, searchJobs } from '../../../../libs/console/src/clusters/job-search.js';
import type { GlobalOptions } from '../arguments.js';
import { withOperations } from '../connect.js';
import { print } from '../output/print.js';
import { jobTable } from '../output/tables.js';

export function jobs(options: GlobalOptions & Pick<JobSearch, 'status'>, search = ''): Promise<void> {
  return withOperations(options, { history: false }, async (operations) => {
    const query: JobSearch = { search, status: options.status, sort: 'name', offset: 0, limit: Infinity };
    const found = searchJobs(await operations.list(), query).jobs;
    print(options, found, () => (found.length > 0 ? jobTable(found) : 'No jobs.'));
  });
}
