import { setImmediate } from 'node:timers/promises';
import type { DynamicModule, INestApplicationContext, ModuleMetadata, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { ElasticJobModuleOptions, ResolvedModuleOptions } from '../../elasticjob/src/config/module-options.js';
import type { ElasticJobEvent } from '../../elasticjob/src/listener/events.js';
import { ElasticJobModule } from '../../elasticjob/src/nest/elastic-job.module.js';
import { ElasticJobService } from '../../elasticjob/src/nest/elastic-job.service.js';
import { createNestLogger } from '../../elasticjob/src/nest/nest-logger.js';
import { TEST_OVERRIDES, type TestOverrides } from '../../elasticjob/src/nest/tokens.js';
import { EmbeddedRegistry } from '../../elasticjob/src/registry/embedded/embedded-registry.js';
import { EmbeddedStore } from '../../elasticjob/src/registry/embedded/embedded-store.js';
import type { ShardOutcome } from '../../elasticjob/src/shard/outcome.js';
import { CrashSwitch } from './crash-switch.js';
import { VirtualClock } from './virtual-clock.js';

const STEP_MILLISECONDS = 10;
const DEFAULT_PATIENCE_MILLISECONDS = 600_000;

/** Also gives the event loop a turn after each timer, since a streaming job waits for one now and then. */
class ClusterClock extends VirtualClock {
  protected override settle(): Promise<unknown> {
    return super.settle().then(() => setImmediate());
  }
}

/** What an instance is made of. */
export interface TestInstanceOptions extends Pick<ModuleMetadata, 'imports' | 'providers' | 'controllers'> {
  /** Options for the `ElasticJobModule` that the cluster adds. */
  elasticJob?: Omit<ElasticJobModuleOptions, 'regCenter'>;
  /** A root module that imports `ElasticJobModule` itself, in place of `elasticJob`. */
  application?: Type | DynamicModule;
  /** Builds the context in another way, such as `Test.createTestingModule(metadata).overrideProvider(...)`. */
  compile?: (metadata: ModuleMetadata) => Promise<INestApplicationContext>;
}

/** Options of `createTestCluster`: the start of time, and what `add()` uses unless told otherwise. */
export interface TestClusterOptions extends TestInstanceOptions {
  /** Default: 2030-01-01T00:00:00Z. */
  startTime?: Date;
}

/** One Nest application in a test cluster. */
export interface TestInstance {
  /** As in events and outcomes. Empty for a client. */
  readonly id: string;
  readonly app: INestApplicationContext;
  readonly service: ElasticJobService;
  /** Shuts it down gracefully. Time advances as far as its runs need. */
  stop(): Promise<void>;
  /** Ends its session with no hook and no goodbye. Its handlers cannot be killed: their `signal` aborts. */
  crash(): Promise<void>;
}

/** Several instances of an application in one process, on one virtual clock and with no server. */
export class TestCluster {
  readonly clock: VirtualClock;
  /** What happened on every instance, in order. */
  readonly events: ElasticJobEvent[] = [];
  private readonly store: EmbeddedStore;
  private readonly stops: (() => Promise<void>)[] = [];

  constructor(private readonly defaults: TestClusterOptions) {
    this.clock = new ClusterClock(defaults.startTime ?? Date.UTC(2030, 0, 1));
    this.store = new EmbeddedStore(this.clock);
  }

  /** Boots an instance. Each given option replaces the cluster's. */
  async add(options: TestInstanceOptions = {}): Promise<TestInstance> {
    const {
      imports = [],
      providers,
      controllers,
      elasticJob,
      application,
      compile = createContext,
    } = {
      ...this.defaults,
      ...options,
    };
    const life = new CrashSwitch(this.clock, new EmbeddedRegistry(this.store, 'test'));
    const jobs = application ?? ElasticJobModule.forRoot({ ...elasticJob, regCenter: { embedded: true } });
    const events: ElasticJobEvent[] = [];
    const record = (event: ElasticJobEvent): void => {
      if (!life.crashed) [events, this.events].forEach((list) => list.push(event));
    };
    const app = await compile({ imports: [harness(life, record), jobs, ...imports], providers, controllers });
    await app.init();

    let stopped: Promise<void> | undefined;
    const stop = (): Promise<void> => {
      life.releaseTimers();
      return (stopped ??= this.until(app.close()));
    };
    this.stops.push(stop);
    await this.advance(0);
    return {
      get id() {
        return events.at(-1)?.instanceId ?? '';
      },
      app,
      service: app.get(ElasticJobService),
      stop,
      crash: () => {
        life.crash();
        return this.advance(0);
      },
    };
  }

  /** Moves time on, running whatever falls due. It does not wait for a handler's real I/O. */
  advance(milliseconds: number): Promise<void> {
    return this.clock.advance(milliseconds);
  }

  /** Moves time on until the promise settles, and gives its result. Rejects after `limitMilliseconds` of it. */
  async until<Value>(promise: Promise<Value>, limitMilliseconds = DEFAULT_PATIENCE_MILLISECONDS): Promise<Value> {
    let settled = false;
    const done = (): boolean => (settled = true);
    promise.then(done, done);
    await this.advance(0);
    for (let waited = 0; !settled; waited += STEP_MILLISECONDS) {
      if (waited >= limitMilliseconds) throw new Error(`Still waiting after ${waited} ms of the cluster's time`);
      await this.advance(STEP_MILLISECONDS);
    }
    return promise;
  }

  /** For a handler that should take time: resolves once the cluster's clock has moved this far. */
  sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => this.clock.after(milliseconds, resolve));
  }

  /** The outcomes recorded so far, of one job or of all. */
  outcomes(jobName?: string): ShardOutcome[] {
    const all = this.events.flatMap((event) => (event.type === 'run-finished' ? [event.outcome] : []));
    return all.filter((outcome) => jobName === undefined || outcome.jobName === jobName);
  }

  /** Stops every instance, crashed ones included. */
  async close(): Promise<void> {
    for (const stop of this.stops.splice(0)) await stop();
  }
}

/** Makes an empty cluster. Call `add()` for each instance, and `close()` when the test ends. */
export function createTestCluster(options: TestClusterOptions = {}): TestCluster {
  return new TestCluster(options);
}

function createContext(metadata: ModuleMetadata): Promise<INestApplicationContext> {
  const root = { module: class TestApplication {}, ...metadata };
  return NestFactory.createApplicationContext(root, { logger: ['fatal', 'error'], abortOnError: false });
}

function harness(life: CrashSwitch, record: (event: ElasticJobEvent) => void): DynamicModule {
  const logger = createNestLogger();
  const error = (message: string, stack?: string): unknown => life.crashed || logger.error(message, stack);
  const overrides: TestOverrides = {
    surroundings: { clock: life.clock, registry: life.registry, logger: { ...logger, error } },
    adjust: withoutOutsideWorld,
  };
  const subscribe = (service: ElasticJobService): unknown => service.events$.subscribe(record);
  return {
    module: class TestHarness {},
    global: true,
    providers: [
      { provide: TEST_OVERRIDES, useValue: overrides },
      { provide: Symbol('recorder'), useFactory: subscribe, inject: [ElasticJobService] },
    ],
    exports: [TEST_OVERRIDES],
  };
}

/** A test must not write to the real history, page anyone, or open a port. */
function withoutOutsideWorld(options: ResolvedModuleOptions): ResolvedModuleOptions {
  const { email, dingtalk, wechat, webhook, ...alerts } = options.alerts;
  const metrics = { ...options.metrics, defaultRegistry: false };
  return { ...options, alerts, metrics, tracing: undefined, dump: { ...options.dump, enabled: false } };
}
