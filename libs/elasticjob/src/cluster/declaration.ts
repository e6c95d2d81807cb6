import { applyJobEdit } from '../config/job-options.js';
import type { JobSettings } from '../config/job-settings.js';
import { sameJson } from '../support/same-json.js';

type Field = keyof JobSettings;

/** These exclude each other, so they change together. */
const SCHEDULE_FIELDS: readonly Field[] = ['cron', 'fixedRateMilliseconds', 'fixedDelayMilliseconds'];

export function differingFields(left: JobSettings, right: JobSettings): Field[] {
  const fields = Object.keys({ ...left, ...right }) as Field[];
  return fields.filter((field) => !sameJson(left[field], right[field]));
}

/** `settings`, with these fields as `source` has them. */
export function withFieldsOf(source: JobSettings, fields: readonly Field[], settings: JobSettings): JobSettings {
  const taken = fields.some((field) => SCHEDULE_FIELDS.includes(field)) ? [...fields, ...SCHEDULE_FIELDS] : fields;
  return { ...settings, ...Object.fromEntries(taken.map((field) => [field, source[field]])) };
}

/** The settings once a leader's declaration applies. Without `overwrite`, only what the code changed does. */
export function mergeDeclaration(
  jobName: string,
  stored: { readonly settings: JobSettings; readonly declared?: JobSettings },
  { settings: declared, overwrite }: { readonly settings: JobSettings; readonly overwrite?: boolean },
  warn: (message: string) => void,
): JobSettings {
  if (overwrite !== undefined) return overwrite ? declared : stored.settings;
  const changed = differingFields(stored.declared ?? stored.settings, declared);
  if (changed.length === 0) return stored.settings;
  const merged = withFieldsOf(declared, changed, stored.settings);
  try {
    return applyJobEdit(jobName, merged, {});
  } catch (error) {
    warn(`Operators' edits no longer fit the code, which replaces them. ${(error as Error).message}`);
    return declared;
  }
}
