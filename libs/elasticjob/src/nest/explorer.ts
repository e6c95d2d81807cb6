import { type JobOptions, type ResolvedJob, resolveJob } from '../config/job-options.js';
import { matchConfiguredJobs } from '../config/match-jobs.js';
import type { ResolvedModuleOptions } from '../config/module-options.js';
import { declarationsOf, declaringClasses, type JobHandlerOptions } from './declarations.js';
import { type Extensions, invalid } from './extensions.js';
import { decoratedJobs } from './job-names.js';
import type { Provider, Providers } from './providers.js';

/** A provider, or one of its methods, as the code of a job. */
export interface Target {
  readonly provider: Provider;
  readonly method?: string;
}

export interface FoundJob {
  readonly job: ResolvedJob;
  /** A string is the name of a job type. */
  readonly code: Target | string;
}

export interface FoundHandler {
  /** The module's `defaults`, under the handler's name. */
  readonly job: ResolvedJob;
  readonly target: Target;
  readonly options: JobHandlerOptions;
}

export function describeTarget({ provider, method }: Target): string {
  return method ? `${provider.type.name}.${method}` : provider.type.name;
}

function duplicate(subject: string, first: Target, second: Target): Error {
  return invalid(subject, `both ${describeTarget(first)} and ${describeTarget(second)} have this name. Rename one.`);
}

/** Every job that the application declares, by decorator or in configuration, with its options merged and checked. */
export function findJobs(providers: Providers, extensions: Extensions, options: ResolvedModuleOptions): FoundJob[] {
  const decorated = new Map<string, Target & { options: JobOptions }>();
  for (const provider of providers.all()) {
    for (const { name, ...declared } of decoratedJobs(provider.type, options.jobs)) {
      const earlier = decorated.get(name);
      if (earlier) throw duplicate(`Job "${name}"`, earlier, { provider, ...declared });
      decorated.set(name, { provider, ...declared });
    }
  }

  const configured = matchConfiguredJobs(options.jobs, decorated.keys());
  return [...new Set([...decorated.keys(), ...configured.keys()])].map((name) => {
    const subject = `Job "${name}"`;
    const declared = decorated.get(name);
    const job = resolveJob(name, options.defaults, declared?.options, configured.get(name));
    if (job.elasticJobType) {
      if (!declared) return { job, code: job.elasticJobType };
      throw invalid(subject, `${describeTarget(declared)} declares it, so it cannot also have an elasticJobType.`);
    }
    const provider = job.elasticJobClass && extensions.jobClass(subject, job.elasticJobClass);
    if (declared && provider && provider.type !== declared.provider.type) {
      throw duplicate(subject, declared, { provider });
    }
    const code = declared ?? (provider && { provider });
    if (!code) throw invalid(subject, 'it needs an elasticJobClass or an elasticJobType.');
    return { job, code };
  });
}

export function findHandlers(providers: Providers, defaults: JobOptions): FoundHandler[] {
  const handlers = new Map<string, FoundHandler>();
  for (const provider of providers.all()) {
    for (const declaration of declarationsOf(provider.type)) {
      if (declaration.kind !== 'handler') continue;
      const { name, method, options } = declaration;
      const subject = `Job handler "${name}"`;
      const target = { provider, method };
      const earlier = handlers.get(name);
      if (earlier) throw duplicate(subject, earlier.target, target);
      const { concurrency, ...others } = options;
      const [unknown] = Object.keys(others);
      if (unknown) throw invalid(subject, `unknown option "${unknown}". The only option is "concurrency".`);
      if (concurrency !== undefined && !(Number.isInteger(concurrency) && concurrency >= 1)) {
        throw invalid(subject, `concurrency cannot be ${concurrency}: expected a whole number, at least 1.`);
      }
      handlers.set(name, { job: resolveJob(name, defaults), target, options });
    }
  }
  return [...handlers.values()];
}

/** The names of decorated classes that no module provides, themselves or through a subclass. */
export function findUnprovided(providers: Providers): string[] {
  const used = new Set<unknown>();
  for (const { type } of providers.all()) {
    for (let each: unknown = type; each; each = Object.getPrototypeOf(each)) used.add(each);
  }
  return declaringClasses().flatMap((type) => (used.has(type) ? [] : [type.name]));
}
