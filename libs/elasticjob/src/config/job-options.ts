import type { JobShardingStrategy } from '../cluster/strategies/job-sharding-strategy.js';
import { builtInStrategyName } from '../cluster/strategies/strategy-names.js';
import { checkJobSettings } from './check-job-settings.js';
import { checkJobName } from './job-name.js';
import { codeOnlyShape, jobEditSchema, jobOptionsSchema, type ParsedJobOptions } from './job-schema.js';
import type { JobSettings, Placement, RetrySettings } from './job-settings.js';
import { staysLocal } from './local-props.js';
import { mergeJobOptions, SCHEDULE_KEYS } from './merge-options.js';
import { parseOptions, refusal, type Subject } from './parse-options.js';
import { canonicalJson, isPlainObject, squash } from './plain-values.js';

export { checkJobName };

/** A class that the application lists among its providers. */
export type ProviderClass<Instance = unknown> = abstract new (...parameters: never[]) => Instance;

/** Nested objects stand for dotted keys. */
export interface JobProps {
  [key: string]: string | number | boolean | JobProps;
}

/** The options that the cluster stores, and that an operator can edit. */
export interface StoredJobOptions {
  /** With a `?`, Quartz's rules; without, those of `@Cron`. With no schedule the job runs only when triggered. */
  cron?: string;
  /** Fires at each multiple of this period since the epoch. */
  fixedRateMilliseconds?: number;
  /** Each shard runs again this long after its last run ended. */
  fixedDelayMilliseconds?: number;
  /** An IANA name, or an offset such as `GMT+8`. Default: the zone of the instance that first leads the job. */
  timeZone?: string;
  /** Delays every firing by the same share of this, which follows from the job's name. */
  jitterMilliseconds?: number;
  /** When scheduled firings are skipped, such as `{ weekdays: 'SAT-SUN', times: '23:00-01:00' }`. */
  pausePeriods?: { dates?: string | string[]; weekdays?: string | string[]; times?: string | string[] }[];
  /** Registers the job without running it. */
  disabled?: boolean;
  /** Default: 1. */
  shardingTotalCount?: number;
  /** `'0=A,1=B'`, `['A', 'B']` or `{ 0: 'A', 1: 'B' }`. */
  shardingItemParameters?: string | readonly (string | number)[] | Record<number | string, string | number>;
  jobParameter?: string;
  description?: string;
  /** Free settings for the handler, the job type and the error handler. */
  props?: JobProps;
  /** A built-in name such as `BALANCED`, or the class name of a provider. */
  strategy?: string;
  /** Where the shards may run. */
  placement?: Placement;
  /** Where chosen shards run, such as a canary's. */
  shardPlacements?: (Placement & { items: number[] })[];
  /** One shard for each live instance. */
  broadcast?: boolean;
  /** The weight of one shard, for the balanced strategy. Default: 1. */
  load?: number;
  /** Higher starts first when an instance is at capacity. Default: 0. */
  priority?: number;
  /** Starts an interrupted slot again at once, elsewhere. */
  failover?: boolean;
  /** Shutdown aborts the run at once, and it continues elsewhere from its checkpoint. Implies `failover`. */
  resumable?: boolean;
  /** For fire times that pass unserved: run the latest (`true`, the default), none, each, or abort the current run. */
  misfire?: boolean | 'all' | 'replace';
  /** How old a misfired time may be and still run. */
  misfireWindowMilliseconds?: number;
  /** Aborts the run's `signal` after this long. */
  timeoutMilliseconds?: number;
  /** Reports a run that takes longer than this, and lets it go on. */
  warnAfterMilliseconds?: number;
  retry?: Partial<RetrySettings>;
  /** The jobs after whose success this one runs, in place of a schedule. */
  dependsOn?: string | readonly string[];
  /** How long a change of shard count or item parameters may wait for runs under the old ones. */
  layoutChangeTimeoutMilliseconds?: number;
  /** Shows running shards to Java ElasticJob's tools. No guarantee depends on it. */
  monitorExecution?: boolean;
  /** How often the job's nodes are checked and repaired. Default: 10. */
  reconcileIntervalMinutes?: number;
  /** An instance whose clock is further than this from the registry's takes no work. Negative: no limit of its own. */
  maxTimeDiffSeconds?: number;
}

/** What `@ElasticJob`, `jobs` and `defaults` take. */
export interface JobOptions extends Omit<StoredJobOptions, 'strategy'> {
  /** Default: the class name with a lower-case first letter, plus `.method` on a method. */
  name?: string;
  /** `true`: the code wins over operators' edits. `false`: the stored options win. Unset: whichever changed last. */
  overwrite?: boolean;
  /** A built-in name such as `BALANCED`, or a provider class. */
  strategy?: string | ProviderClass<JobShardingStrategy>;
  /** ElasticJob's name for `strategy`. */
  jobShardingStrategyType?: string;
  listeners?: readonly ProviderClass[];
  /** Listeners by name, for configuration files. */
  jobListenerTypes?: string | readonly string[];
  /** `LOG`, `THROW`, `IGNORE`, `EMAIL`, `WECHAT`, `DINGTALK`, or a provider. */
  jobErrorHandlerType?: string | ProviderClass;
  /** Runs each attempt in a child process, which can really be killed. */
  isolation?: 'process' | 'none' | { memoryLimitMegabytes?: number };
  /** For a job declared in configuration: the provider that runs it, matched by simple class name. */
  elasticJobClass?: string | ProviderClass;
  /** For a job declared in configuration: `SCRIPT`, `HTTP`, or a type of your own. */
  elasticJobType?: string;
}

/** A change to a job's stored options. `null` returns one to its default. Only `retry` is merged field by field. */
export type JobEdit = { [Key in keyof StoredJobOptions]?: StoredJobOptions[Key] | null };

/** A job's layers of options, merged and checked. Only `settings` ever leaves the process. */
export interface ResolvedJob {
  readonly name: string;
  readonly settings: JobSettings;
  readonly localProps: Record<string, string>;
  readonly overwrite?: boolean;
  readonly listeners: ProviderClass[];
  readonly jobListenerTypes: string[];
  /** Set when `settings.strategy` names one of the application's classes, and the class itself was given. */
  readonly strategyClass?: ProviderClass<JobShardingStrategy>;
  readonly jobErrorHandlerType?: string | ProviderClass;
  /** Set when runs go to a child process. */
  readonly isolation?: { memoryLimitMegabytes?: number };
  /** A class, or a class name without its Java package. */
  readonly elasticJobClass?: string | ProviderClass;
  readonly elasticJobType?: string;
}

export function defaultJobSettings(): JobSettings {
  return {
    jitterMilliseconds: 0,
    pausePeriods: [],
    disabled: false,
    shardingTotalCount: 1,
    shardingItemParameters: {},
    jobParameter: '',
    description: '',
    props: {},
    placement: {},
    shardPlacements: [],
    broadcast: false,
    load: 1,
    priority: 0,
    failover: false,
    resumable: false,
    misfire: true,
    retry: { attempts: 1, backoffMilliseconds: 1000, maxBackoffMilliseconds: 300_000, jitter: 0.2 },
    dependsOn: [],
    layoutChangeTimeoutMilliseconds: 30_000,
    monitorExecution: true,
    reconcileIntervalMinutes: 10,
    maxTimeDiffSeconds: -1,
  };
}

/** Merges a job's layers of options, later ones winning. Throws INVALID_CONFIGURATION. */
export function resolveJob(name: string, ...layers: (JobOptions | undefined)[]): ResolvedJob {
  checkJobName(name, 'INVALID_CONFIGURATION');
  const subject: Subject = { job: name, code: 'INVALID_CONFIGURATION' };
  const given = layers.filter((layer) => !isPlainObject(layer ?? {}) || Object.keys(layer ?? {}).length > 0);
  const parsed = given.map((layer) => parseOptions(jobOptionsSchema, layer, subject));
  const options = parsed.reduce<ParsedJobOptions>(mergeJobOptions, {});
  const { strategy, isolation, elasticJobClass, elasticJobType } = options;
  if (elasticJobClass && elasticJobType) {
    throw refusal(subject, `elasticJobClass and elasticJobType ("${elasticJobType}") are both set. Give one of them.`);
  }

  const props = Object.entries(options.props ?? {});
  const strategyClass = typeof strategy === 'function' && !builtInStrategyName(strategy.name) ? strategy : undefined;
  const stored = {
    ...Object.fromEntries(Object.entries(options).filter(([key]) => key in jobEditSchema.shape)),
    props: Object.fromEntries(props.filter((prop) => !staysLocal(prop))),
    strategy: typeof strategy === 'function' ? (builtInStrategyName(strategy.name) ?? strategy.name) : strategy,
  };
  return {
    name,
    settings: completeSettings(stored, subject),
    localProps: Object.fromEntries(props.filter(staysLocal)),
    overwrite: options.overwrite,
    // Listeners add up, so that one in `defaults` serves every job.
    listeners: [...new Set(parsed.flatMap((layer) => layer.listeners ?? []))],
    jobListenerTypes: [...new Set(parsed.flatMap((layer) => layer.jobListenerTypes ?? []))],
    strategyClass: strategyClass as ProviderClass<JobShardingStrategy> | undefined,
    jobErrorHandlerType: options.jobErrorHandlerType,
    isolation: isolation === 'process' ? {} : isolation === 'none' ? undefined : isolation,
    elasticJobClass,
    elasticJobType,
  };
}

/** The settings after an edit, checked as a whole. Throws INVALID_ARGUMENT or LIMIT_EXCEEDED. */
export function applyJobEdit(name: string, settings: JobSettings, edit: JobEdit): JobSettings {
  const subject: Subject = { job: name, code: 'INVALID_ARGUMENT' };
  const editedKeys = Object.entries(edit ?? {}).flatMap(([key, value]) => (value === undefined ? [] : [squash(key)]));
  const codeOnly = Object.keys(codeOnlyShape).find((key) => editedKeys.includes(squash(key)));
  if (codeOnly) {
    throw refusal(subject, `${codeOnly} cannot be edited. Set it in the application's code or configuration.`);
  }
  const changes = parseOptions(jobEditSchema, edit, subject);
  const localProp = Object.entries(changes.props ?? {}).find(staysLocal)?.[0];
  if (localProp) {
    throw refusal(
      subject,
      `the prop "${localProp}" may hold a command, a target or a credential, so it is never stored. ` +
        "Set it in the application's code or configuration.",
    );
  }
  if (changes.failover === false && changes.resumable === undefined && settings.resumable) {
    throw refusal(subject, 'failover cannot be false while resumable is true. Turn both off.');
  }

  // What was given as null or left blank is named in the edit but absent from the changes, and so falls to its default.
  const replaced = new Set(editedKeys);
  if (SCHEDULE_KEYS.some((key) => changes[key] !== undefined))
    SCHEDULE_KEYS.forEach((key) => replaced.add(squash(key)));
  const kept = Object.fromEntries(Object.entries(settings).filter(([key]) => !replaced.has(squash(key))));
  const retry = changes.retry && { retry: { ...settings.retry, ...changes.retry } };
  return completeSettings(parseOptions(jobEditSchema, { ...kept, ...changes, ...retry }, subject), subject);
}

function completeSettings(
  given: Partial<Omit<JobSettings, 'retry'>> & { retry?: Partial<RetrySettings> },
  subject: Subject,
): JobSettings {
  const defaults = defaultJobSettings();
  const { retry, ...rest } = canonicalJson(given);
  const settings: JobSettings = { ...defaults, ...rest, retry: { ...defaults.retry, ...retry } };
  settings.failover ||= settings.resumable;
  settings.retry.maxBackoffMilliseconds = Math.max(
    settings.retry.maxBackoffMilliseconds,
    settings.retry.backoffMilliseconds,
  );
  checkJobSettings(settings, subject);
  return canonicalJson(settings);
}
