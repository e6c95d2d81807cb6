import { All, Controller, Inject, Req, Res, type Type, UseGuards, VERSION_NEUTRAL } from '@nestjs/common';
import type { ConsoleMount } from './mount-options.js';
import { MountedConsole } from './mounted-console.js';
import type { PlatformRequest, PlatformResponse } from './platform.js';

/** A real controller, so that the application's prefix, guards and middleware apply. Each mount has its own class. */
export function createConsoleController(path: string, guard: ConsoleMount['guard']): Type {
  @Controller({ path, version: VERSION_NEUTRAL })
  @UseGuards(...(guard ? [guard] : []))
  class ElasticJobConsoleController {
    constructor(@Inject(MountedConsole) private readonly mounted: MountedConsole) {}

    serve(@Req() request: PlatformRequest, @Res() response: PlatformResponse): Promise<void> {
      return this.mounted.serve(request, response);
    }
  }
  return ElasticJobConsoleController;
}

/** Express and Fastify spell a wildcard differently. */
export function routeEverything(controller: Type, platform: string): void {
  const prototype = controller.prototype as object;
  const method = Object.getOwnPropertyDescriptor(prototype, 'serve')!;
  All(['', platform === 'fastify' ? '*' : '*rest'])(prototype, 'serve', method);
}
