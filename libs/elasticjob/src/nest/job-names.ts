import type { JobOptions } from '../config/job-options.js';
import { ElasticJobError } from '../support/errors.js';
import { declarationsOf, type DeclaringClass } from './declarations.js';

type ConfiguredJobs = Readonly<Record<string, JobOptions>>;

export interface DecoratedJob {
  readonly name: string;
  readonly method?: string;
  readonly options: JobOptions;
}

function configuredFor(type: DeclaringClass, configured: ConfiguredJobs): string[] {
  return Object.entries(configured)
    .filter(([, { elasticJobClass }]) => elasticJobClass === type || elasticJobClass === type.name)
    .map(([name]) => name);
}

/**
 * The jobs that a class declares by decorator. One on the class itself with no `name` takes those of the configured
 * jobs that give it as their `elasticJobClass`: under its default name as well, it would run twice.
 */
export function decoratedJobs(type: DeclaringClass, configured: ConfiguredJobs): DecoratedJob[] {
  return declarationsOf(type).flatMap((declaration): DecoratedJob[] => {
    if (declaration.kind !== 'job') return [];
    const { method, options } = declaration;
    const className = type.name.charAt(0).toLowerCase() + type.name.slice(1);
    const adopted = options.name === undefined && method === undefined ? configuredFor(type, configured) : [];
    const names = adopted.length > 0 ? adopted : [options.name ?? (method ? `${className}.${method}` : className)];
    return names.map((name) => ({ name, method, options }));
  });
}

/** Needs no provider, so that a client can name a job by its class too. */
export function nameOfJobClass(type: DeclaringClass, configured: ConfiguredJobs): string | undefined {
  const decorated = decoratedJobs(type, configured).map(({ name }) => name);
  const names = decorated.length > 0 ? decorated : configuredFor(type, configured);
  if (names.length <= 1) return names[0];
  throw new ElasticJobError(
    'INVALID_ARGUMENT',
    `${type.name} declares several jobs. Give one of their names: ${names.join(', ')}`,
  );
}
