import { Inject, type MiddlewareConsumer, Module, type NestModule, type Type } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { createConsoleController, routeEverything } from './console.controller.js';
import { CONSOLE_MOUNT, type ConsoleMount, consoleModuleBuilder } from './mount-options.js';
import { type Mount, MountedConsole } from './mounted-console.js';

const { ConfigurableModuleClass } = consoleModuleBuilder
  .setExtras<ConsoleMount>({ path: 'elasticjob', guard: undefined }, (definition, { path = 'elasticjob', guard }) => {
    const controller: Type = createConsoleController(path, guard);
    const mount: Mount = { controller, guarded: guard !== undefined };
    return {
      ...definition,
      controllers: [controller],
      providers: [...(definition.providers ?? []), MountedConsole, { provide: CONSOLE_MOUNT, useValue: mount }],
    };
  })
  .build();

/** Serves the console from the application's own server. It needs `users`, `tokens` or a `guard`. */
@Module({})
export class ElasticJobConsoleModule extends ConfigurableModuleClass implements NestModule {
  constructor(
    @Inject(CONSOLE_MOUNT) private readonly mount: Mount,
    @Inject(HttpAdapterHost) private readonly host: HttpAdapterHost,
  ) {
    super();
  }

  /** The last hook before Nest reads the routes, and the first at which the platform is always known. */
  configure(_consumer: MiddlewareConsumer): void {
    routeEverything(this.mount.controller, this.host.httpAdapter.getType());
  }
}
