import { type CanActivate, ConfigurableModuleBuilder, type Type } from '@nestjs/common';
import type { ConsoleIdentity, ConsoleOptions } from '../console-options.js';

/** Where the console goes. These are given directly, also to `forRootAsync`. */
export interface ConsoleMount {
  /** Under the global prefix, if there is one. Default: `elasticjob`. */
  path?: string;
  /** The application's own guard, which then decides who gets in. Modules that it needs go in `imports`. */
  guard?: Type<CanActivate> | CanActivate;
}

/** Options of `ElasticJobConsoleModule`. */
export interface MountedConsoleOptions extends ConsoleOptions {
  /**
   * Names whoever `guard` has admitted, from Express's or Fastify's request.
   * Default: an operator, named after `request.user`.
   */
  identify?(this: void, request: unknown): ConsoleIdentity | Promise<ConsoleIdentity>;
}

export const CONSOLE_OPTIONS = Symbol('ElasticJobConsoleOptions');
export const CONSOLE_MOUNT = Symbol('ElasticJobConsoleMount');

export const consoleModuleBuilder = new ConfigurableModuleBuilder<MountedConsoleOptions>({
  optionsInjectionToken: CONSOLE_OPTIONS,
}).setClassMethodName('forRoot');
