import type { NestApplicationOptions } from '@nestjs/common';
import { type ModuleRef, NestApplicationContext, type NestContainer, NestFactory } from '@nestjs/core';
import type { ResolvedModuleOptions } from '../config/module-options.js';
import { ParentLink } from '../execution/isolation/parent-link.js';
import { systemClock } from '../support/clock.js';
import { findJobs } from './explorer.js';
import { Extensions, invalid } from './extensions.js';
import type { Providers } from './providers.js';
import { targetHandler } from './workload-builder.js';

type RootModule = Parameters<typeof NestFactory.createApplicationContext>[0];

/**
 * An isolated run starts the application's entry file again. This makes that file build a plain context, so that the
 * child opens no port and consumes no message. `serveIsolatedRun` then keeps the rest of the file from running.
 */
export function bootAsContextOnly(): void {
  const createContext = (root: RootModule, ...rest: (NestApplicationOptions | undefined)[]): Promise<never> =>
    NestFactory.createApplicationContext(root, { logger: rest.at(-1)?.logger }) as Promise<never>;
  Object.assign(NestFactory, { create: createContext, createMicroservice: createContext });
}

/**
 * Runs the attempt, closes the providers and exits. Call it from the last `onModuleInit`: bootstrap hooks, where
 * `@Cron` timers and queue consumers start, are then never reached.
 */
export async function serveIsolatedRun(
  providers: Providers,
  options: ResolvedModuleOptions,
  moduleRef: ModuleRef,
): Promise<never> {
  await new ParentLink(systemClock).serve((context, control) => {
    const subject = `Job "${context.jobName}"`;
    const found = findJobs(providers, new Extensions(providers), options).find(
      ({ job }) => job.name === context.jobName,
    );
    if (typeof found?.code !== 'object')
      throw invalid(subject, 'the application no longer declares it when started again.');
    return targetHandler(subject, found.code)(context, control);
  });
  // The context being built would wait for this very hook before closing, so a second one over its container does it.
  const { container } = moduleRef as unknown as { container: NestContainer };
  await new NestApplicationContext(container).close();
  process.exit(0);
}
