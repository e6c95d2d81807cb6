import { ElasticJobError } from '../support/errors.js';
import type { JobOptions } from './job-options.js';
import { mergeJobOptions } from './merge-options.js';
import { nearest } from './nearest.js';
import { squash } from './plain-values.js';

/**
 * The `jobs` option, keyed by declared names. A variable's name cannot spell `stockSyncJob`, so a key that differs from
 * one only in case and separators stands for it. A key that matches none must bring its own class or type.
 */
export function matchConfiguredJobs(
  jobs: Readonly<Record<string, JobOptions>>,
  declaredNames: Iterable<string>,
): Map<string, JobOptions> {
  const declared = new Set(declaredNames);
  const bySpelling = new Map<string, string[]>();
  for (const name of declared) bySpelling.set(squash(name), [...(bySpelling.get(squash(name)) ?? []), name]);

  const matched = new Map<string, JobOptions>();
  for (const [key, options] of Object.entries(jobs)) {
    const standsAlone = declared.has(key) || options.elasticJobClass || options.elasticJobType;
    const [name, rival] = standsAlone ? [key] : (bySpelling.get(squash(key)) ?? []);
    if (name === undefined) throw noProvider(key, [...declared]);
    if (rival !== undefined) {
      throw new ElasticJobError(
        'INVALID_CONFIGURATION',
        `Job "${key}" in the configuration could be "${name}" or "${rival}". Use the exact name, or rename one.`,
      );
    }
    matched.set(name, mergeJobOptions(matched.get(name) ?? {}, options));
  }
  return matched;
}

function noProvider(key: string, declared: string[]): ElasticJobError {
  const suggestion = nearest(key, declared);
  return new ElasticJobError(
    'INVALID_CONFIGURATION',
    `Job "${key}" is configured, but no provider declares it. ${suggestion ? `Did you mean "${suggestion}"? ` : ''}` +
      'Add its class to the providers of a module, or give it an elasticJobClass or an elasticJobType.',
  );
}
