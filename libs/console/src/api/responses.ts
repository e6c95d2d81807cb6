// The shapes of the API's answers. The compiler checks each route's handler against them.
import { z } from 'zod';
import type { JobSettings } from '../../../elasticjob/src/config/job-settings.js';
import { STATUS, type ErrorCode } from '../http/http-error.js';

const { string, number, boolean, object, array, record } = z;
const time = number().describe('Epoch milliseconds.');
const names = array(string());

export const errorSchema = object({ code: z.enum(Object.keys(STATUS) as ErrorCode[]), message: string() });

export const settingsSchema = z.custom<JobSettings>().meta({
  type: 'object',
  description: 'Job options, with defaults applied. Never a command, a target or a credential.',
});

export const jobStatusSchema = z.enum(['unreadable', 'overdue', 'no-instances', 'failing', 'paused', 'running', 'ok']);
const outcomeStatusSchema = z.enum(['succeeded', 'failed', 'timed-out', 'cancelled', 'skipped', 'missed', 'lost']);
export const runStatusSchema = z.enum([...outcomeStatusSchema.options, 'running']);

const runInfoSchema = object({
  id: string(),
  jobName: string(),
  firingId: string(),
  shardingItem: number(),
  shardingTotalCount: number(),
  scheduledTime: time,
  dueAt: time,
  source: z.enum(['NORMAL_TRIGGER', 'MISFIRE', 'FAILOVER', 'MANUAL', 'DEPENDENCY']),
  attempt: number(),
  fencingToken: number(),
  instanceId: string(),
  startedAt: time,
});

export const runSchema = runInfoSchema.extend({
  status: runStatusSchema,
  finishedAt: time.optional(),
  final: boolean().optional(),
  reason: string().optional(),
  error: object({ message: string(), stack: string().optional() }).optional(),
  through: time.optional(),
  count: number().optional(),
  log: string().optional(),
});

export const jobSummarySchema = object({
  name: string(),
  runtime: z.enum(['node', 'java']),
  typeName: string(),
  handler: string().optional(),
  description: string(),
  status: jobStatusSchema,
  paused: boolean(),
  cron: string().optional(),
  fixedRateMilliseconds: number().optional(),
  fixedDelayMilliseconds: number().optional(),
  timeZone: string(),
  shardingTotalCount: number(),
  dependsOn: names,
  instanceCount: number(),
  runningShards: number(),
  failingShards: number(),
  nextFireTime: time.optional(),
  overdueSince: time.optional(),
  lastFinishedAt: time.optional(),
  problem: string().optional(),
});

const shardSchema = object({
  item: number(),
  parameter: string(),
  instanceId: string().optional(),
  paused: boolean(),
  state: z.enum(['idle', 'running', 'waiting']),
  run: runInfoSchema
    .extend({
      overdue: boolean(),
      progress: object({ done: number(), total: number(), message: string().optional() }).optional(),
      log: string().optional(),
    })
    .optional(),
  lastOutcome: runSchema.optional(),
});

export const previewSchema = object({ settings: settingsSchema, timeZone: string(), nextFireTimes: array(time) });

export const jobDetailSchema = jobSummarySchema.extend({
  ...previewSchema.shape,
  revision: number(),
  declared: settingsSchema.optional(),
  edited: names,
  waitingDeclaration: object({ settings: settingsSchema, instanceIds: names }).optional(),
  layoutChanging: boolean(),
  leader: string().optional(),
  instanceIds: names,
  dependents: names,
  shards: array(shardSchema),
  unsupported: record(string(), string()).describe('The reason, by operation.'),
});

const statusCountsSchema = z.partialRecord(jobStatusSchema, number());

export const jobPageSchema = object({
  jobs: array(jobSummarySchema),
  total: number().describe('How many match.'),
  counts: statusCountsSchema.describe('Of those that match, whatever their status.'),
  asOf: time,
});

export const graphSchema = object({ jobs: array(jobSummarySchema), truncated: boolean() });

export const instanceSchema = object({
  id: string(),
  host: string(),
  ip: string(),
  pid: number(),
  version: string().optional(),
  weight: number(),
  zone: string().optional(),
  labels: record(string(), string()),
  startedAt: time,
  paused: boolean(),
  skewed: boolean(),
  stoppedJobs: names,
  handlers: names,
  shards: record(string(), array(number())).describe('Items by job name.'),
  usage: object({ cpuPercent: number(), memoryBytes: number(), eventLoopDelayMilliseconds: number() }).optional(),
});

export const overviewSchema = object({
  counts: statusCountsSchema,
  unhealthy: array(jobSummarySchema).describe('The most urgent twenty.'),
  runningShards: number(),
  instanceCount: number(),
  troubledInstances: array(instanceSchema.pick({ id: true, paused: true, skewed: true })),
  asOf: time,
});

export const triggerSchema = object({ id: string(), scheduledTime: time });

export const requestSchema = triggerSchema.extend({
  source: z.enum(['MANUAL', 'DEPENDENCY']),
  requestedAt: time,
  parameter: string().optional(),
  items: array(number()).optional(),
  actor: string().optional(),
});

export const runPageSchema = object({ rows: array(runSchema), next: string().optional() });

export const eventPageSchema = object({
  rows: array(
    object({
      id: string(),
      time,
      type: string(),
      instanceId: string(),
      jobName: string().optional(),
      actor: string().optional(),
      message: string(),
    }),
  ),
  next: string().optional(),
});

const ranking = array(
  object({ name: string(), runs: number(), failures: number(), meanDurationMilliseconds: number() }),
);
const rankings = object({ mostFailing: ranking, slowest: ranking, busiest: ranking });

export const statisticsSchema = object({
  bucketMilliseconds: number(),
  buckets: array(
    object({
      time,
      counts: z.partialRecord(outcomeStatusSchema, number()),
      meanLagMilliseconds: number(),
      maxLagMilliseconds: number(),
    }),
  ),
  jobs: rankings,
  instances: rankings,
});

export const sessionSchema = object({
  user: object({ name: string(), role: z.enum(['viewer', 'operator']) }).optional(),
  /** Without passwords, the way in is the printed link or the application's own login. */
  passwords: boolean(),
  canLogOut: boolean(),
});

export const clustersSchema = array(object({ name: string(), history: boolean() }));
