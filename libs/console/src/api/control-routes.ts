import { z } from 'zod';
import type { TriggerHandle } from '../../../elasticjob/src/operations/job-operations.js';
import { date, dryRun, items, text } from './requests.js';
import { triggerSchema } from './responses.js';
import { operating, type Route } from './route.js';

const someShards = z.strictObject({ items });
const firing = someShards.extend({
  parameter: z.string().optional().describe('Replaces jobParameter.'),
  idempotencyKey: text.optional(),
});

const describeTrigger = ({ id, scheduledTime }: TriggerHandle): z.infer<typeof triggerSchema> => ({
  id,
  scheduledTime: scheduledTime.getTime(),
});

export const controlRoutes: Route[] = [
  operating(
    {
      method: 'POST',
      path: '/api/jobs/:job/trigger',
      summary: 'Run a job, or some of its shards',
      body: firing.extend({ scheduledTime: date.optional() }),
      response: triggerSchema,
    },
    async (operations, { params, body }) => describeTrigger(await operations.trigger(params.job, body)),
  ),
  operating(
    {
      method: 'POST',
      path: '/api/jobs/:job/backfill',
      summary: 'Run a job for each of its fire times in a range',
      body: firing.extend({ from: date, to: date, dryRun }),
      response: z.object({ fireTimes: z.array(z.number()), triggers: z.array(triggerSchema) }),
    },
    async (operations, { params, body }) => {
      const { fireTimes, triggers } = await operations.backfill(params.job, body);
      return { fireTimes: fireTimes.map(Number), triggers: triggers.map(describeTrigger) };
    },
  ),
  operating(
    {
      method: 'POST',
      path: '/api/jobs/:job/cancel',
      summary: 'Abort the runs in progress, or withdraw one trigger',
      body: someShards.extend({ requestId: text.optional() }),
      response: z.object({ cancelled: z.number() }),
    },
    async (operations, { params, body }) => ({ cancelled: await operations.cancel(params.job, body) }),
  ),
  operating(
    { method: 'POST', path: '/api/jobs/:job/pause', summary: 'Pause a job or some shards', body: someShards },
    (operations, { params, body }) => operations.pause(params.job, body),
  ),
  operating(
    { method: 'POST', path: '/api/jobs/:job/resume', summary: 'Resume a job or some shards', body: someShards },
    (operations, { params, body }) => operations.resume(params.job, body),
  ),
];
