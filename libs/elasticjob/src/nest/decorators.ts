import 'reflect-metadata';
import type { JobOptions } from '../config/job-options.js';
import { ElasticJobError } from '../support/errors.js';
import { declare, type DeclaringClass, type JobHandlerOptions } from './declarations.js';

// None of these applies `@Injectable()`, which would erase a scope. Any class decorator makes a class injectable.

function onClassOrMethod(
  decorator: string,
  record: (type: DeclaringClass, method?: string) => void,
): ClassDecorator & MethodDecorator {
  return (target: object, key?: string | symbol): void => {
    if (key === undefined) return record(target as DeclaringClass);
    if (typeof target === 'function' || typeof key !== 'string') {
      throw new ElasticJobError(
        'INVALID_CONFIGURATION',
        `@${decorator} cannot go on ${String(key)}: expected a class, or an instance method with a name`,
      );
    }
    record(target.constructor as DeclaringClass, key);
  };
}

/**
 * Declares a job: on a class that is a `SimpleJob` or a `DataflowJob`, or on a method in place of `@Cron`.
 * The class must be a provider or a controller of some module.
 */
export function ElasticJob(options?: JobOptions): ClassDecorator & MethodDecorator;
/** Declares a job with this cron expression. */
export function ElasticJob(cron: string, options?: Omit<JobOptions, 'cron'>): ClassDecorator & MethodDecorator;
export function ElasticJob(first?: string | JobOptions, second?: JobOptions): ClassDecorator & MethodDecorator {
  const options = typeof first === 'string' ? { ...second, cron: first } : { ...second, ...first };
  return onClassOrMethod('ElasticJob', (type, method) => declare(type, { kind: 'job', method, options }));
}

/** Names a class or a method as the code for jobs that `ElasticJobService.upsert` makes at run time. */
export function JobHandler(name: string, options: JobHandlerOptions = {}): ClassDecorator & MethodDecorator {
  return onClassOrMethod('JobHandler', (type, method) => declare(type, { kind: 'handler', method, name, options }));
}

/** Makes a provider that implements `JobTypeProvider` available as `elasticJobType: name`. */
export function JobType(name: string): ClassDecorator {
  return (type) => declare(type as unknown as DeclaringClass, { kind: 'type', name });
}
