import { deepMerge, isPlainObject, type PlainObject } from './plain-values.js';

export const SCHEDULE_KEYS = ['cron', 'fixedRateMilliseconds', 'fixedDelayMilliseconds'] as const;

/** Lays one set of job options over another. Both use the canonical keys. */
export function mergeJobOptions<Options extends object>(base: Options, over: Options): Options {
  const below = { ...base } as PlainObject;
  const above = over as PlainObject;
  const dependent = Array.isArray(above.dependsOn) && above.dependsOn.length > 0;
  const superseded = [
    ...(dependent || SCHEDULE_KEYS.some((key) => key in above) ? SCHEDULE_KEYS : []),
    ...(above.broadcast === true ? ['failover', 'resumable'] : []),
    // Items of two layouts must not mix.
    ...('shardingItemParameters' in above ? ['shardingItemParameters'] : []),
  ];
  for (const key of superseded) delete below[key];
  return deepMerge(below, above) as Options;
}

/** Lays one source of module options over another. Both use the canonical keys. */
export function mergeModuleOptions(base: PlainObject, over: PlainObject): PlainObject {
  const mergeJob = (below: unknown, above: unknown): unknown =>
    isPlainObject(below) && isPlainObject(above) ? mergeJobOptions(below, above) : above;

  const merged = deepMerge(base, over) as PlainObject;
  if (over.defaults) merged.defaults = mergeJob(base.defaults, over.defaults);
  if (isPlainObject(base.jobs) && isPlainObject(over.jobs)) {
    const jobs = new Map(Object.entries(base.jobs));
    for (const [name, job] of Object.entries(over.jobs)) jobs.set(name, mergeJob(jobs.get(name), job));
    merged.jobs = Object.fromEntries(jobs);
  }
  return merged;
}
