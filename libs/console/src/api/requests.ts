import { z } from 'zod';
import type { JobEdit } from '../../../elasticjob/src/config/job-options.js';
import { LIMITS } from '../../../elasticjob/src/support/limits.js';

const LAST_TIME = Date.UTC(9999, 0);

/** To epoch milliseconds. */
export const time = z
  .union([z.int(), z.string().regex(/^\d+$/), z.iso.datetime({ offset: true })], {
    error: 'expected epoch milliseconds, or an ISO 8601 time with its offset',
  })
  .transform((value) => Number(value) || new Date(value).getTime())
  .refine((value) => value >= 0 && value < LAST_TIME, 'expected a time from 1970 to 9998');

export const date = time.transform((value) => new Date(value));
export const text = z.string().max(500);
export const items = z.array(z.int().min(0)).min(1).max(LIMITS.shards).optional().describe('Default: every shard.');
export const limit = z.coerce.number().int().min(1).max(500).default(50);
export const dryRun = z.boolean().optional().describe('Check and preview, but change nothing.');

/** The engine validates these with the schema that it uses for the decorator. */
export const jobEdit = z
  .record(z.string(), z.unknown())
  .transform((edit) => edit as JobEdit)
  .describe('Job options. null unsets one.');
