import { readPlan } from '../cluster/plan-store.js';
import type { JobSettings } from '../config/job-settings.js';
import type { Session } from '../registry/registry.js';
import { ElasticJobError, type ElasticJobErrorCode } from '../support/errors.js';

interface Job {
  readonly name: string;
  readonly settings: JobSettings;
  readonly onceListeners?: readonly unknown[];
}

/** Shards that each keep their own delay drift apart, so they share no firing that anything could wait for. */
function hasWholeFirings({ fixedDelayMilliseconds, shardingTotalCount, broadcast }: JobSettings): boolean {
  return fixedDelayMilliseconds === undefined || (shardingTotalCount === 1 && !broadcast);
}

/** Throws when these jobs depend on each other in a circle, or wait for firings that are never whole. */
export function checkDependencies(jobs: readonly Job[], code: ElasticJobErrorCode = 'INVALID_CONFIGURATION'): void {
  const byName = new Map(jobs.map((job) => [job.name, job]));
  const awaited = new Set(jobs.flatMap(({ settings }) => settings.dependsOn));
  const cleared = new Set<string>();
  const visit = (name: string, path: readonly string[]): void => {
    if (cleared.has(name)) return;
    if (path.includes(name)) {
      const cycle = [...path.slice(path.indexOf(name)), name].join(' -> ');
      throw new ElasticJobError(
        code,
        `Job "${name}": dependsOn forms a cycle: ${cycle}. Remove one of these dependencies.`,
      );
    }
    for (const parent of byName.get(name)?.settings.dependsOn ?? []) visit(parent, [...path, name]);
    cleared.add(name);
  };
  for (const { name, settings, onceListeners } of jobs) {
    visit(name, []);
    if ((awaited.has(name) || onceListeners?.length) && !hasWholeFirings(settings)) {
      throw new ElasticJobError(
        code,
        `Job "${name}": with fixedDelayMilliseconds each shard keeps its own time, so no dependent job or whole-firing hook can wait for it. Use one shard, a cron or fixedRateMilliseconds.`,
      );
    }
  }
}

/** The same for these jobs and all their ancestors in the registry. Returns the ancestors that do not exist. */
export async function checkStoredDependencies(
  session: Session,
  own: readonly Job[],
  code?: ElasticJobErrorCode,
): Promise<Set<string>> {
  const jobs = [...own];
  const seen = new Set(own.map(({ name }) => name));
  const missing = new Set<string>();
  for (const { settings } of jobs) {
    for (const name of settings.dependsOn.filter((parent) => !seen.has(parent))) {
      seen.add(name);
      const { plan } = await readPlan(session, name);
      if (plan) jobs.push({ name, settings: plan.settings });
      else missing.add(name);
    }
  }
  checkDependencies(jobs, code);
  return missing;
}
