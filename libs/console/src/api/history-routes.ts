import { z } from 'zod';
import { failedItems } from '../clusters/failed-items.js';
import { HttpError } from '../http/http-error.js';
import { limit, text, time } from './requests.js';
import { eventPageSchema, runPageSchema, runSchema, runStatusSchema, statisticsSchema } from './responses.js';
import { type Route, viewing } from './route.js';

const DAY = 86_400_000;

const pageQuery = z.strictObject({
  jobName: text.optional(),
  from: time.optional(),
  to: time.optional(),
  limit,
  cursor: text.optional().describe('The `next` of the page before.'),
});

export const historyRoutes: Route[] = [
  viewing(
    {
      path: '/api/runs',
      summary: "Attempts, newest first. Without a database: each shard's current run and last outcome",
      query: pageQuery.extend({
        shardingItem: z.coerce.number().int().min(0).optional(),
        firingId: text.optional(),
        instanceId: text.optional(),
        status: runStatusSchema.optional(),
      }),
      response: runPageSchema,
    },
    (cluster, { query }) => cluster.runs(query),
  ),
  viewing(
    { path: '/api/runs/:id', summary: 'One attempt, with its log', response: runSchema },
    async (cluster, { params }) => {
      const run = await cluster.history((reader) => reader.run(params.id));
      if (!run) throw new HttpError('NOT_FOUND', 'History holds no such run.');
      return run;
    },
  ),
  viewing(
    {
      path: '/api/jobs/:job/firings/:id/failed',
      summary: "The shards of a firing whose last attempt did not succeed. Trigger them with the firing's time",
      response: z.object({ items: z.array(z.number()) }),
    },
    async (cluster, { params }) => ({ items: await failedItems(cluster, params.job, params.id) }),
  ),
  viewing(
    {
      path: '/api/events',
      summary: 'Cluster events, newest first. The type `operation` is the audit trail',
      query: pageQuery.extend({ type: text.optional() }),
      response: eventPageSchema,
    },
    (cluster, { query }) => cluster.history((reader) => reader.events(query)),
  ),
  viewing(
    {
      path: '/api/statistics',
      summary: 'Outcomes and lag over time, and the ten most failing, slowest and busiest',
      query: z.strictObject({
        milliseconds: z.coerce
          .number()
          .int()
          .min(60_000)
          .max(366 * DAY)
          .default(DAY)
          .describe('How far back.'),
      }),
      response: statisticsSchema,
    },
    (cluster, { query, clock }) => {
      const to = clock.now();
      return cluster.history((reader) => reader.statistics({ from: to - query.milliseconds, to }));
    },
  ),
];
