import { z } from 'zod';
import { relatedJobs, searchJobs } from '../clusters/job-search.js';
import { upcoming } from '../clusters/upcoming.js';
import { limit, text } from './requests.js';
import { graphSchema, jobDetailSchema, jobPageSchema, jobStatusSchema, requestSchema, runSchema } from './responses.js';
import { type Route, viewing } from './route.js';

export const jobRoutes: Route[] = [
  viewing(
    {
      path: '/api/jobs',
      summary: 'Search the jobs',
      query: z.strictObject({
        search: text.default('').describe('Words, each found in the name, description or handler.'),
        status: z.enum([...jobStatusSchema.options, 'unhealthy']).optional(),
        runtime: z.enum(['node', 'java']).optional(),
        sort: z.enum(['status', 'name', 'next']).default('status'),
        offset: z.coerce.number().int().min(0).default(0),
        limit,
      }),
      response: jobPageSchema,
    },
    async (cluster, { query }) => {
      const { value, asOf } = await cluster.jobs();
      return { ...searchJobs(value, query), asOf };
    },
  ),
  viewing(
    { path: '/api/jobs/:job', summary: 'A job with its settings and shards', response: jobDetailSchema },
    async (cluster, { params, clock }) => {
      const job = await cluster.read((operations) => operations.get(params.job));
      return { ...job, nextFireTimes: job.paused ? [] : upcoming(job, clock.now()) };
    },
  ),
  viewing(
    { path: '/api/jobs/:job/graph', summary: 'A job with its ancestors and descendants', response: graphSchema },
    async (cluster, { params }) => relatedJobs((await cluster.jobs()).value, params.job),
  ),
  viewing(
    {
      path: '/api/jobs/:job/dump',
      summary: "A job's ZooKeeper nodes, with secrets masked",
      response: z.record(z.string(), z.string()),
    },
    (cluster, { params }) => cluster.read((operations) => operations.dump(params.job)),
  ),
  viewing(
    { path: '/api/jobs/:job/requests', summary: 'The triggers that wait or run', response: z.array(requestSchema) },
    (cluster, { params }) => cluster.read((operations) => operations.queued(params.job)),
  ),
  viewing(
    {
      path: '/api/jobs/:job/requests/:id',
      summary: 'The outcomes that a trigger has so far',
      response: z.object({ complete: z.boolean(), outcomes: z.array(runSchema) }),
    },
    (cluster, { params }) => cluster.read((operations) => operations.outcomes(params.job, params.id)),
  ),
];
