import type { AlertOptions, ResolvedAlertOptions } from './alert-options.js';
import { checkJobName, type JobOptions } from './job-options.js';
import { IGNORED_JOB_OPTIONS } from './job-schema.js';
import type { MetricsOptions, ResolvedMetricsOptions } from './metrics-options.js';
import { moduleOptionsSchema } from './module-schema.js';
import { parseOptions } from './parse-options.js';
import { type Environment, resolvePlaceholders } from './placeholders.js';
import { isPlainObject } from './plain-values.js';
import {
  IGNORED_REG_CENTER_OPTIONS,
  type RegCenterOptions,
  type ResolvedRegCenter,
  resolveRegCenter,
} from './reg-center-schema.js';
import type { ResolvedTracingOptions, TracingOptions } from './tracing-options.js';

export type { RegCenterOptions, ResolvedRegCenter };

/** How this process presents itself to the cluster. */
export interface InstanceOptions {
  /** Its share of the work under the balanced and consistent-hash strategies. Default: 1. */
  weight?: number;
  /** Matched against jobs' `placement.preferredZones`. */
  zone?: string;
  /** Matched against jobs' `placement.labels`. */
  labels?: Record<string, string>;
  /** The most shards that run here at a time. Default: no limit. */
  maxConcurrentShards?: number;
  /** The application's version, for display. */
  version?: string;
  /** The address in its instance id. Default: that of a network interface. */
  ip?: string;
}

/** What `ElasticJobModule.forRoot` takes. The keys of Java's Spring Boot starter mean the same. */
export interface ElasticJobModuleOptions {
  /** Required unless `enabled` is false. */
  regCenter?: RegCenterOptions;
  /** Job options by name. They win over the decorator. */
  jobs?: Record<string, Omit<JobOptions, 'name'>>;
  /** Options for all jobs. They lose to the decorator. */
  defaults?: Omit<JobOptions, 'name' | 'elasticJobClass' | 'elasticJobType'>;
  /** A `'client'` operates jobs, runs none, and connects only when it is used. Default: `'worker'`. */
  role?: 'worker' | 'client';
  /** False: no connection and no job. */
  enabled?: boolean;
  /** False: jobs run here only when triggered. */
  schedule?: boolean;
  /** Stamped on the namespace. An instance with another value, or none, refuses to join. */
  environment?: string;
  instance?: InstanceOptions;
  /** How long shutdown waits for runs before it aborts them. Default: 25000. */
  shutdownGraceMilliseconds?: number;
  /** Where the history of runs goes. Default: nowhere. */
  tracing?: TracingOptions;
  alerts?: AlertOptions;
  metrics?: MetricsOptions;
  /** ElasticJob's dump port. Nothing listens unless `port` is given; `host` defaults to loopback. */
  dump?: { port?: number; enabled?: boolean; host?: string };
  /** Lines for the boot log. The configuration loader reports the variables that it ignored here. */
  notices?: string[];
}

export interface ResolvedModuleOptions {
  /** With `enabled: false` and no servers, an embedded registry that is never used. */
  readonly regCenter: ResolvedRegCenter;
  /** Keyed as they were written: see `matchConfiguredJobs`. */
  readonly jobs: Readonly<Record<string, JobOptions>>;
  readonly defaults: JobOptions;
  readonly role: 'worker' | 'client';
  readonly enabled: boolean;
  readonly schedule: boolean;
  readonly environment?: string;
  readonly instance: InstanceOptions & { weight: number; labels: Record<string, string> };
  readonly shutdownGraceMilliseconds: number;
  readonly tracing?: ResolvedTracingOptions;
  readonly alerts: ResolvedAlertOptions;
  readonly metrics: ResolvedMetricsOptions;
  readonly dump: { readonly port?: number; readonly enabled: boolean; readonly host: string };
  /** One line for each setting that was accepted and has no effect. */
  readonly notices: string[];
}

/** Validates the module's options and applies the defaults. Throws INVALID_CONFIGURATION. */
export function resolveModuleOptions(raw: unknown, env: Environment = process.env): ResolvedModuleOptions {
  const block = isPlainObject(raw) && 'elasticjob' in raw ? raw.elasticjob : raw;
  const options = parseOptions(moduleOptionsSchema, resolvePlaceholders(block, env) ?? {}, {
    code: 'INVALID_CONFIGURATION',
  });
  for (const name of Object.keys(options.jobs)) checkJobName(name, 'INVALID_CONFIGURATION');

  const { regCenter } = options;
  const overridden = regCenter.embedded && regCenter.serverLists;
  return {
    ...options,
    regCenter: resolveRegCenter(regCenter),
    jobs: options.jobs as Record<string, JobOptions>,
    defaults: options.defaults as JobOptions,
    notices: [
      ...options.notices,
      ...(overridden ? ['regCenter.serverLists has no effect: regCenter.embedded keeps this process on its own.'] : []),
      ...noticesFor(IGNORED_REG_CENTER_OPTIONS, [regCenter], 'regCenter.'),
      ...noticesFor(IGNORED_JOB_OPTIONS, [options.defaults, ...Object.values(options.jobs)], 'The job option '),
      ...Object.keys(options.tracing?.dataSource ?? {})
        .filter((key) => !['url', 'username', 'password'].includes(key))
        .map((key) => `tracing.dataSource.${key} has no effect: the driver and its settings follow from the URL.`),
    ],
  };
}

function noticesFor(reasons: Record<string, string>, sections: object[], prefix: string): string[] {
  return Object.entries(reasons)
    .filter(([key]) => sections.some((section) => key in section))
    .map(([key, reason]) => `${prefix}${key} has no effect: ${reason}.`);
}
