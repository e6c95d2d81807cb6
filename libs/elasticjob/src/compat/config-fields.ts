// A job's settings as Java's config, and Java's config as an edit of them.
import { applyJobEdit, type JobEdit } from '../config/job-options.js';
import type { JobSettings } from '../config/job-settings.js';
import { findTimeZone } from '../schedule/time-zone.js';
import { toQuartz } from '../schedule/to-quartz.js';
import { describeError } from '../support/describe-error.js';
import type { JavaConfig } from './config-node.js';

/** Java's keys that are settings here too. `disabled` is not: Java reads it only when it starts. */
export const SHARED_FIELDS = [
  'cron',
  'timeZone',
  'shardingTotalCount',
  'shardingItemParameters',
  'jobParameter',
  'description',
  'monitorExecution',
  'failover',
  'misfire',
  'maxTimeDiffSeconds',
  'reconcileIntervalMinutes',
  'jobShardingStrategyType',
  'props',
] as const satisfies readonly (keyof JavaConfig)[];

export type SharedField = (typeof SHARED_FIELDS)[number];

/** Those that every 3.0.x release has. */
export const JAVA_STRATEGIES: readonly string[] = ['AVG_ALLOCATION', 'ODEVITY', 'ROUND_ROBIN'];

export function settingOf(field: SharedField): keyof JobSettings {
  return field === 'jobShardingStrategyType' ? 'strategy' : field;
}

/** Java takes only a fixed offset, so a named zone is given by its present one. */
function javaTimeZone(name: string, now: number): string {
  if (/^GMT([+-]\d\d?(:\d\d)?)?$/.test(name)) return name;
  const offset = findTimeZone(name).offsetAt(now);
  return `GMT${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
}

/** Java's list of pairs has no way to escape a character. */
export function fitsJavaParameters(value: string): boolean {
  return /^[^,=]+$/.test(value) && value === value.trim();
}

/** What Java cannot express is left out, or given by its nearest value. */
export function toJavaConfig(jobName: string, settings: JobSettings, now: number): JavaConfig {
  const { cron, timeZone, strategy } = settings;
  return {
    jobName,
    cron: cron === undefined ? undefined : toQuartz(cron),
    timeZone: timeZone === undefined ? undefined : javaTimeZone(timeZone, now),
    shardingTotalCount: settings.shardingTotalCount,
    shardingItemParameters: Object.entries(settings.shardingItemParameters)
      .filter(([, value]) => fitsJavaParameters(value))
      .map(([item, value]) => `${item}=${value}`)
      .join(','),
    jobParameter: settings.jobParameter,
    description: settings.description,
    monitorExecution: settings.monitorExecution,
    failover: settings.failover,
    misfire: settings.misfire !== false,
    maxTimeDiffSeconds: settings.maxTimeDiffSeconds,
    reconcileIntervalMinutes: settings.reconcileIntervalMinutes,
    jobShardingStrategyType: JAVA_STRATEGIES.find((name) => name === strategy),
    props: settings.props,
    disabled: settings.disabled,
  };
}

function editOf(config: JavaConfig, fields: readonly SharedField[], settings: JobSettings): JobEdit {
  // With no zone Java uses its JVM's, which is not known here.
  const given = fields.filter((field) => field !== 'timeZone' || config.timeZone !== undefined);
  const edit: JobEdit = Object.fromEntries(given.map((field) => [settingOf(field), config[field] ?? null]));
  // Java ignores the parameter of a shard that does not exist.
  const exists = (item: string): boolean => !(parseInt(item) >= config.shardingTotalCount);
  if (given.includes('shardingItemParameters'))
    edit.shardingItemParameters = config.shardingItemParameters.split(',').filter(exists).join(',');
  else if (given.includes('shardingTotalCount')) {
    const kept = Object.entries(settings.shardingItemParameters).filter(([item]) => exists(item));
    edit.shardingItemParameters = Object.fromEntries(kept);
  }
  return edit;
}

export interface AppliedConfig {
  readonly settings: JobSettings;
  /** Why an edit, or a part of it, was not applied. */
  readonly refusals: string[];
}

/** Applies these fields as one edit, or not at all. */
export function applyConfig(
  jobName: string,
  settings: JobSettings,
  config: JavaConfig,
  fields: readonly SharedField[],
): AppliedConfig {
  if (fields.length === 0) return { settings, refusals: [] };
  try {
    return { settings: applyJobEdit(jobName, settings, editOf(config, fields, settings)), refusals: [] };
  } catch (error) {
    return { settings, refusals: [describeError(error).message] };
  }
}

/** For a config that Java has been running on: one value that means nothing here does not cost the others. */
export function applyWhatFits(
  jobName: string,
  settings: JobSettings,
  config: JavaConfig,
  fields: readonly SharedField[],
): AppliedConfig {
  const whole = applyConfig(jobName, settings, config, fields);
  if (whole.refusals.length === 0) return whole;
  return fields.reduce<AppliedConfig>(
    (before, field) => {
      const after = applyConfig(jobName, before.settings, config, [field]);
      return { settings: after.settings, refusals: [...before.refusals, ...after.refusals] };
    },
    { settings, refusals: [] },
  );
}
