import type { AlertHandler, JobErrorHandler } from '../alerts/alert.js';
import type { JobShardingStrategy } from '../cluster/strategies/job-sharding-strategy.js';
import { BUILT_IN_STRATEGY_NAMES, builtInStrategyName } from '../cluster/strategies/strategy-names.js';
import type { ProviderClass, ResolvedJob } from '../config/job-options.js';
import { nearest } from '../config/nearest.js';
import { hasMethods, isClassJob, JOB_METHODS } from '../execution/types/class-job.js';
import type { JobTypeProvider } from '../execution/types/job-type.js';
import type { AbstractDistributeOnceElasticJobListener } from '../listener/job-listener.js';
import type { JobCode } from '../runtime/job-definition.js';
import { ElasticJobError } from '../support/errors.js';
import { declarationsOf } from './declarations.js';
import type { Provider, Providers } from './providers.js';

/** What an option expects of the provider that it names. */
interface Role {
  readonly option: string;
  readonly needs: string;
  readonly fits: (candidate: object) => boolean;
}

const withMethod = (option: string, method: string): Role => ({
  option,
  needs: `${method}()`,
  fits: (candidate) => hasMethods(candidate, method),
});
const isOnceListener = (candidate: object): candidate is AbstractDistributeOnceElasticJobListener =>
  hasMethods(candidate, 'doBeforeJobExecutedAtLastStarted', 'doAfterJobExecutedAtLastCompleted');
const isListener = (candidate: object): boolean =>
  hasMethods(candidate, 'beforeJobExecuted') || hasMethods(candidate, 'afterJobExecuted');

const JOB_CLASS: Role = { option: 'elasticJobClass', needs: JOB_METHODS, fits: isClassJob };
const STRATEGY = withMethod('strategy', 'sharding');
const ERROR_HANDLER = withMethod('jobErrorHandlerType', 'handleException');
const ALERT_HANDLER = withMethod('alerts.handlers', 'handleAlert');
const JOB_TYPE = withMethod('@JobType', 'createHandler');
const LISTENER: Role = {
  option: 'listener',
  needs: 'beforeJobExecuted() or afterJobExecuted(), or both hooks of AbstractDistributeOnceElasticJobListener',
  fits: (candidate) => isListener(candidate) || isOnceListener(candidate),
};

export function invalid(subject: string, problem: string): ElasticJobError {
  return new ElasticJobError('INVALID_CONFIGURATION', `${subject}: ${problem}`);
}

/** Finds the providers that options name. `subject` is whose option it is, for messages. */
export class Extensions {
  private readonly instances = new Map<Provider, Promise<object>>();

  constructor(private readonly providers: Providers) {}

  jobClass(subject: string, reference: string | ProviderClass): Provider {
    return this.find(subject, JOB_CLASS, reference);
  }

  async listeners(subject: string, job: ResolvedJob): Promise<Pick<JobCode, 'listeners' | 'onceListeners'>> {
    const found = new Set(
      [...job.listeners, ...job.jobListenerTypes].map((each) => this.find(subject, LISTENER, each)),
    );
    const all = await Promise.all([...found].map((provider) => this.instanceOf<object>(provider)));
    return { listeners: all.filter(isListener), onceListeners: all.filter(isOnceListener) };
  }

  /** Those that jobs name, and every other singleton strategy, which an edit may name later. */
  async strategies(jobs: readonly ResolvedJob[]): Promise<Map<string, JobShardingStrategy>> {
    const strategies = new Map<string, JobShardingStrategy>();
    for (const { type, singleton } of this.providers.all()) {
      if (singleton && STRATEGY.fits(singleton)) strategies.set(type.name, singleton as JobShardingStrategy);
    }
    for (const { name, settings, strategyClass } of jobs) {
      const { strategy } = settings;
      if (strategy === undefined || builtInStrategyName(strategy)) continue;
      const provider = this.find(`Job "${name}"`, STRATEGY, strategyClass ?? strategy, BUILT_IN_STRATEGY_NAMES);
      strategies.set(strategy, await this.instanceOf(provider));
    }
    return strategies;
  }

  /** A name that is no provider's is left for the built-in handlers. */
  async errorHandler(subject: string, reference: string | ProviderClass): Promise<string | JobErrorHandler> {
    if (typeof reference === 'string' && !this.candidates(reference).some(({ shape }) => ERROR_HANDLER.fits(shape))) {
      return reference;
    }
    return this.instanceOf(this.find(subject, ERROR_HANDLER, reference));
  }

  alertHandler(reference: ProviderClass): Promise<AlertHandler> {
    return this.instanceOf(this.find('ElasticJob options', ALERT_HANDLER, reference));
  }

  /** The application's own, by name in upper case. */
  async jobTypes(): Promise<Map<string, JobTypeProvider>> {
    const types = new Map<string, JobTypeProvider>();
    for (const { type } of this.providers.all()) {
      for (const declaration of declarationsOf(type)) {
        if (declaration.kind !== 'type') continue;
        const subject = `Job type "${declaration.name}"`;
        const name = declaration.name.toUpperCase();
        if (types.has(name)) throw invalid(subject, `${type.name} and another provider both have this name.`);
        types.set(name, await this.instanceOf(this.find(subject, JOB_TYPE, type)));
      }
    }
    return types;
  }

  private candidates(reference: string | ProviderClass): Provider[] {
    const provided = this.providers.get(reference);
    if (provided) return [provided];
    return typeof reference === 'string' ? this.providers.named(reference) : [];
  }

  private find(
    subject: string,
    role: Role,
    reference: string | ProviderClass,
    known: readonly string[] = [],
  ): Provider {
    const name = typeof reference === 'string' ? reference : reference.name;
    const refuse = (problem: string): Error => invalid(subject, `${role.option} "${name}" ${problem}`);
    const candidates = this.candidates(reference);
    const [provider, rival] = candidates.filter(({ shape }) => role.fits(shape));
    if (rival) throw refuse('is the name of several classes. Give the class itself, or rename one.');
    if (provider) return provider;
    if (candidates.length > 0) throw refuse(`must have ${role.needs}.`);
    const fitting = this.providers.all().flatMap(({ type, shape }) => (role.fits(shape) ? [type.name] : []));
    const suggestion = typeof reference === 'string' && nearest(name, [...known, ...fitting]);
    throw refuse(
      `is not a provider. ${suggestion ? `Did you mean "${suggestion}"? ` : ''}Add its class to the providers of a module.`,
    );
  }

  /** These serve many runs, so even a transient provider is made only once. */
  private instanceOf<Instance>(provider: Provider): Promise<Instance> {
    const instance = this.instances.get(provider) ?? Promise.resolve(provider.singleton ?? provider.create());
    this.instances.set(provider, instance);
    return instance as Promise<Instance>;
  }
}
