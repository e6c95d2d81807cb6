import type { ResolvedJob } from '../config/job-options.js';
import type { ApplicationCommand } from '../execution/isolation/application-command.js';
import { IsolatedRun } from '../execution/isolation/isolated-run.js';
import type { RunHandler } from '../execution/job-handler.js';
import type { ProcessGroups } from '../execution/process/process-groups.js';
import type { ShardingContext, SimpleJob } from '../execution/sharding-context.js';
import { isClassJob, JOB_METHODS, runClassJob } from '../execution/types/class-job.js';
import { HttpJobType } from '../execution/types/http-job-type.js';
import type { JobTypeProvider } from '../execution/types/job-type.js';
import { ScriptJobType } from '../execution/types/script-job-type.js';
import type { HandlerDefinition, JobCode, JobDefinition, Workload } from '../runtime/job-definition.js';
import { systemClock } from '../support/clock.js';
import { describeError } from '../support/describe-error.js';
import type { Logger } from '../support/logger.js';
import { describeTarget, type FoundHandler, type FoundJob, type Target } from './explorer.js';
import { type Extensions, invalid } from './extensions.js';

type Methods = Record<string, (context: ShardingContext) => unknown>;

/** Calls the target in this process, on a fresh instance for each run unless it is a singleton. */
export function targetHandler(subject: string, target: Target): RunHandler {
  const { provider, method } = target;
  const { singleton } = provider;
  const call = (instance: object, ...[context, control]: Parameters<RunHandler>): unknown =>
    method ? (instance as Methods)[method]?.(context) : runClassJob(instance as SimpleJob, context, control);
  if (!singleton) return async (context, control) => call(await provider.create(context), context, control);
  // Only an instance shows this for sure: the methods may be fields.
  if (!method && !isClassJob(singleton)) throw invalid(subject, `${describeTarget(target)} must have ${JOB_METHODS}.`);
  return (context, control) => call(singleton, context, control);
}

/** Turns what the explorer found into what the engine runs. Sockets and processes keep real time in any test. */
export class WorkloadBuilder {
  constructor(
    private readonly extensions: Extensions,
    private readonly processes: ProcessGroups,
    private readonly command: ApplicationCommand | undefined,
    private readonly logger: Logger,
  ) {}

  async build(found: readonly FoundJob[], foundHandlers: readonly FoundHandler[]): Promise<Workload> {
    const types = new Map<string, JobTypeProvider>([
      ['SCRIPT', new ScriptJobType(this.processes)],
      ['HTTP', new HttpJobType(systemClock)],
      ...(await this.extensions.jobTypes()),
    ]);
    const jobs: JobDefinition[] = [];
    for (const { job, code } of found) {
      const { name, settings, overwrite, localProps } = job;
      const subject = `Job "${name}"`;
      const runnable = typeof code === 'string' ? ofType(subject, job, code, types) : this.ofTarget(subject, job, code);
      jobs.push({
        name,
        settings,
        overwrite,
        localProps,
        ...runnable,
        ...(await this.extensions.listeners(subject, job)),
      });
    }
    const handlers: HandlerDefinition[] = [];
    for (const { job, target, options } of foundHandlers) {
      const { name, localProps } = job;
      const subject = `Job handler "${name}"`;
      const runnable = { run: targetHandler(subject, target), typeName: describeTarget(target) };
      handlers.push({ name, ...options, localProps, ...runnable, ...(await this.extensions.listeners(subject, job)) });
    }
    return { jobs, handlers, strategies: await this.extensions.strategies(found.map(({ job }) => job)) };
  }

  private ofTarget(subject: string, { isolation }: ResolvedJob, target: Target): Pick<JobCode, 'run' | 'typeName'> {
    const here = { run: targetHandler(subject, target), typeName: describeTarget(target) };
    if (!isolation) return here;
    if (!this.command) {
      this.logger.warn(`${subject} runs without isolation: a test runner or REPL has no application to start again.`);
      return here;
    }
    const settings = { ...this.command, ...isolation };
    return {
      ...here,
      run: (context, control) => new IsolatedRun(systemClock, context, control).run(this.processes, settings),
    };
  }
}

function ofType(
  subject: string,
  { name, settings, localProps }: ResolvedJob,
  given: string,
  types: ReadonlyMap<string, JobTypeProvider>,
): Pick<JobCode, 'run' | 'typeName'> {
  const typeName = given.toUpperCase();
  const type = types.get(typeName);
  if (!type) {
    throw invalid(subject, `elasticJobType cannot be "${given}": expected one of ${[...types.keys()].join(', ')}.`);
  }
  try {
    return { typeName, run: type.createHandler({ name, props: { ...settings.props, ...localProps } }) };
  } catch (error) {
    throw invalid(subject, describeError(error).message);
  }
}
