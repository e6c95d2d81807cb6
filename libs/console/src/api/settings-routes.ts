import { z } from 'zod';
import { applyJobEdit, checkJobName, defaultJobSettings } from '../../../elasticjob/src/config/job-options.js';
import type { JobSettings } from '../../../elasticjob/src/config/job-settings.js';
import type { JobOperations } from '../../../elasticjob/src/operations/job-operations.js';
import type { JobSummary } from '../../../elasticjob/src/operations/views.js';
import type { Clock } from '../../../elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../../elasticjob/src/support/errors.js';
import { upcoming } from '../clusters/upcoming.js';
import { dryRun, jobEdit, text } from './requests.js';
import { previewSchema, settingsSchema } from './responses.js';
import { operating, type Route } from './route.js';

function preview(
  settings: JobSettings,
  job: Pick<JobSummary, 'runtime' | 'timeZone'>,
  clock: Clock,
): z.infer<typeof previewSchema> {
  const timeZone = settings.timeZone ?? job.timeZone;
  return { settings, timeZone, nextFireTimes: upcoming({ ...job, settings, timeZone }, clock.now()) };
}

/** `upsert` would replace the settings of a job whose name was chosen twice by accident. */
async function refuseExisting(operations: JobOperations, name: string): Promise<void> {
  try {
    await operations.get(name);
  } catch (error) {
    if (error instanceof ElasticJobError && error.code === 'JOB_NOT_FOUND') return;
    throw error;
  }
  throw new ElasticJobError('CONFLICT', `A job named "${name}" already exists.`);
}

export const settingsRoutes: Route[] = [
  operating(
    {
      method: 'POST',
      path: '/api/jobs',
      summary: 'Create a job that runs a declared handler',
      body: z.strictObject({ name: text, handler: text, settings: jobEdit.prefault({}), dryRun }),
      response: previewSchema,
    },
    async (operations, { body: { name, handler, settings, dryRun }, clock }) => {
      checkJobName(name);
      const checked = applyJobEdit(name, defaultJobSettings(), settings);
      await refuseExisting(operations, name);
      if (!dryRun) await operations.upsert(name, { ...settings, handler });
      return preview(checked, { runtime: 'node', timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone }, clock);
    },
  ),
  operating(
    {
      method: 'PATCH',
      path: '/api/jobs/:job',
      summary: 'Change some settings',
      body: z.strictObject({
        settings: jobEdit,
        revision: z.int().optional().describe('Refuse the edit if the settings have changed since this one.'),
        dryRun,
      }),
      response: previewSchema,
    },
    async (operations, { params, body: { settings, ...options }, clock }) => {
      const job = await operations.get(params.job);
      const updated = await operations.update(job.name, settings, options);
      return preview(updated, job, clock);
    },
  ),
  operating(
    {
      method: 'POST',
      path: '/api/jobs/:job/reset',
      summary: 'Return settings to what the code declares',
      body: z.strictObject({ fields: z.array(text).min(1).optional().describe('Default: all.') }),
      response: z.object({ settings: settingsSchema }),
    },
    async (operations, { params, body }) => ({
      settings: await operations.reset(params.job, body.fields as (keyof JobSettings)[] | undefined),
    }),
  ),
  operating({ method: 'DELETE', path: '/api/jobs/:job', summary: 'Remove a job' }, (operations, { params }) =>
    operations.remove(params.job),
  ),
];
