import { ConfigurableModuleBuilder, type DynamicModule, Module, type Provider } from '@nestjs/common';
import {
  type ElasticJobModuleOptions,
  type ResolvedModuleOptions,
  resolveModuleOptions,
} from '../config/module-options.js';
import { isIsolatedProcess, isWithinIsolatedRun } from '../execution/isolation/messages.js';
import { ElasticJobMetrics } from '../metrics/start-metrics.js';
import { assemble, type Runtime } from '../runtime/assemble.js';
import { ElasticJobError } from '../support/errors.js';
import type { DeclaringClass } from './declarations.js';
import { createService, ElasticJobService } from './elastic-job.service.js';
import { ElasticJobHealthIndicator } from './health-indicator.js';
import { bootAsContextOnly } from './isolated-boot.js';
import { nameOfJobClass } from './job-names.js';
import { ElasticJobLifecycleModule } from './lifecycle.module.js';
import { createNestLogger } from './nest-logger.js';
import { Startup } from './startup.js';
import { OPTIONS, RUNTIME, TEST_OVERRIDES, type TestOverrides } from './tokens.js';

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<
  ElasticJobModuleOptions | Record<string, unknown>
>({ moduleName: 'ElasticJob' })
  .setClassMethodName('forRoot')
  .setFactoryMethodName('createElasticJobOptions')
  .setExtras({}, complete)
  .build();

/** Runs the application's jobs. Import `forRoot` or `forRootAsync` once; the module is global. */
@Module({})
export class ElasticJobModule extends ConfigurableModuleClass {}

/** All of it is dynamic, so that importing the bare class in a feature module is harmless. */
function complete(definition: DynamicModule): DynamicModule {
  if (isIsolatedProcess()) bootAsContextOnly();
  const testOverrides = { token: TEST_OVERRIDES, optional: true };
  const providers: Provider[] = [
    { provide: OPTIONS, useFactory: createOptions, inject: [MODULE_OPTIONS_TOKEN, testOverrides] },
    { provide: RUNTIME, useFactory: createRuntime, inject: [OPTIONS, testOverrides] },
    Startup,
    {
      provide: ElasticJobService,
      useFactory: (runtime: Runtime | null, startup: Startup) => createService(runtime?.engine.operations, startup),
      inject: [RUNTIME, Startup],
    },
    { provide: ElasticJobMetrics, useFactory: exposeMetrics, inject: [RUNTIME] },
    ElasticJobHealthIndicator,
  ];
  return {
    ...definition,
    global: true,
    imports: [...(definition.imports ?? []), ElasticJobLifecycleModule],
    providers: [...(definition.providers ?? []), ...providers],
    exports: providers,
  };
}

function createOptions(raw: unknown, test?: TestOverrides): ResolvedModuleOptions {
  const options = resolveModuleOptions(raw);
  if (isWithinIsolatedRun()) return { ...options, role: 'client' };
  return test?.adjust(options) ?? options;
}

async function createRuntime(options: ResolvedModuleOptions, test?: TestOverrides): Promise<Runtime | null> {
  if (!options.enabled) return null;
  return assemble(options, {
    logger: createNestLogger(),
    nameOfClass: (type) => nameOfJobClass(type as DeclaringClass, options.jobs),
    ...test?.surroundings,
  });
}

function exposeMetrics(runtime: Runtime | null): Pick<ElasticJobMetrics, 'contentType' | 'text'> {
  const refusal = 'There are no metrics: ElasticJobModule needs "metrics: { prometheus: true }", and to be enabled';
  return (
    runtime?.metrics ?? {
      contentType: 'text/plain',
      text: () => Promise.reject(new ElasticJobError('UNSUPPORTED', refusal)),
    }
  );
}
