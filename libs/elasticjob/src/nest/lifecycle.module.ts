import {
  Inject,
  Module,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
  type OnModuleDestroy,
  type OnModuleInit,
  Optional,
} from '@nestjs/common';
import { HttpAdapterHost, ModuleRef, ModulesContainer } from '@nestjs/core';
import type { ResolvedModuleOptions } from '../config/module-options.js';
import { applicationCommand } from '../execution/isolation/application-command.js';
import { isIsolatedProcess } from '../execution/isolation/messages.js';
import { Watchdog } from '../execution/process/watchdog.js';
import type { Runtime } from '../runtime/assemble.js';
import type { Workload } from '../runtime/job-definition.js';
import type { Cancel } from '../support/clock.js';
import { describeError } from '../support/describe-error.js';
import { drainOnSignal } from './drain-on-signal.js';
import { ElasticJobService } from './elastic-job.service.js';
import { invalid } from './extensions.js';
import { serveIsolatedRun } from './isolated-boot.js';
import { findListener, ListenOutcome } from './listen-outcome.js';
import { createNestLogger } from './nest-logger.js';
import { prepareWorker } from './prepare-worker.js';
import { Providers } from './providers.js';
import { listInScheduler } from './scheduler-entries.js';
import { Startup } from './startup.js';
import { OPTIONS, RUNTIME, TEST_OVERRIDES, type TestOverrides } from './tokens.js';

/**
 * Starts the jobs after every other module's hooks, and drains them before any other module is destroyed.
 *
 * Nest runs boot hooks from the module farthest from the root to the root, and shutdown hooks the other way. Global
 * modules count as farthest, and in Nest 12 so do the modules that they inject from. So the hooks have a module of
 * their own, which is not global, exports nothing, and puts itself nearer than the root.
 */
@Module({})
export class ElasticJobLifecycleModule
  implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy, OnApplicationShutdown
{
  private readonly logger = createNestLogger();
  private readonly watchdog = new Watchdog(this.logger);
  /** Unset in a client, and with `enabled: false`. */
  private workload?: Workload;
  private stopWatchingSignals?: Cancel;
  private closed?: Promise<void>;

  constructor(
    @Inject(OPTIONS) private readonly options: ResolvedModuleOptions,
    @Inject(RUNTIME) private readonly runtime: Runtime | null,
    private readonly startup: Startup,
    private readonly service: ElasticJobService,
    private readonly modules: ModulesContainer,
    private readonly moduleRef: ModuleRef,
    private readonly http: HttpAdapterHost,
    @Optional() @Inject(TEST_OVERRIDES) private readonly test?: TestOverrides,
  ) {
    for (const module of modules.values()) if (module.metatype === ElasticJobLifecycleModule) module.distance = -1;
  }

  async onModuleInit(): Promise<void> {
    const { options, runtime, logger } = this;
    if (isIsolatedProcess()) return serveIsolatedRun(new Providers(this.modules), options, this.moduleRef);
    await this.orClose(async () => {
      if ([...this.modules.values()].filter(({ providers }) => providers.has(RUNTIME)).length > 1) {
        throw invalid(
          'ElasticJobModule',
          'it is set up more than once. It is global: call forRoot in one module only.',
        );
      }
      options.notices.forEach((notice) => logger.warn(notice));
      if (!runtime) return logger.log('No job runs in this process, as "enabled" is false');
      if (options.role === 'client') return;
      const providers = new Providers(this.modules);
      const command = this.test ? undefined : applicationCommand();
      this.workload = await prepareWorker(providers, options, runtime, { watchdog: this.watchdog, command, logger });
      listInScheduler(providers, this.workload.jobs, runtime.engine, (name) => this.service.trigger(name));
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    const { runtime, workload } = this;
    if (!workload) runtime?.alerts.start();
    if (!runtime || !workload) return this.startup.settle(true);
    if (this.startup.phase !== 'booting') return;
    this.startup.phase = 'starting';
    await this.orClose(() => runtime.openDumpPort());
    const listener = findListener(this.http, this.modules);
    if (!listener) return this.orClose(() => this.start(runtime, workload));

    // What can fail the boot happens now. The jobs themselves wait for `listen()`, which follows this hook.
    await this.orClose(() => runtime.engine.connect());
    const listen = new ListenOutcome(listener, () => this.giveUp('the application could not listen'));
    void listen
      .succeeded()
      .then((listening) => (listening ? this.start(runtime, workload) : undefined))
      .catch((error: unknown) => this.giveUp(describeError(error).message));
  }

  async onModuleDestroy(): Promise<void> {
    // A client has nothing to drain, and the requests that the application is finishing may still need it.
    if (!this.workload) return;
    this.stopWatchingSignals?.();
    await this.close();
  }

  onApplicationShutdown(): Promise<void> {
    return this.close();
  }

  private async start(runtime: Runtime, workload: Workload): Promise<void> {
    if (this.closed) return;
    if (!this.test) this.stopWatchingSignals = drainOnSignal(() => this.close());
    await runtime.engine.start(workload);
    this.startup.settle(true);
  }

  /** Nest does not close an application whose boot has failed. */
  private async orClose(step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      this.stopWatchingSignals?.();
      await this.close();
      throw error;
    }
  }

  private giveUp(reason: string): void {
    if (this.closed) return;
    this.logger.error(`No job runs in this process: ${reason}`);
    this.stopWatchingSignals?.();
    void this.close();
  }

  /** Never rejects: the rest of the application must still be shut down. */
  private close(): Promise<void> {
    this.startup.settle(false);
    return (this.closed ??= Promise.resolve(this.runtime?.close())
      .finally(() => this.watchdog.close())
      .catch((error: unknown) => {
        const { message, stack } = describeError(error);
        this.logger.error(`Could not shut down cleanly: ${message}`, stack);
      }));
  }
}
