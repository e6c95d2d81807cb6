import { Inject, Injectable } from '@nestjs/common';
import type { ResolvedModuleOptions } from '../config/module-options.js';
import type { Runtime } from '../runtime/assemble.js';
import { OPTIONS, RUNTIME } from './tokens.js';

/** The result of a health check, in the form that Terminus takes. */
export type ElasticJobHealth = Record<string, { status: 'up' | 'down'; registry: string; instanceId?: string }>;

/** A readiness check for `@nestjs/terminus`: `health.check([() => indicator.isHealthy()])`. */
@Injectable()
export class ElasticJobHealthIndicator {
  constructor(
    @Inject(OPTIONS) private readonly options: ResolvedModuleOptions,
    @Inject(RUNTIME) private readonly runtime: Runtime | null,
  ) {}

  /** Up while this instance is connected to the registry, and with `enabled: false`. */
  isHealthy(key: string = 'elasticjob'): ElasticJobHealth {
    if (!this.runtime) return { [key]: { status: 'up', registry: 'disabled' } };
    const { engine } = this.runtime;
    const { registry, instanceId } = engine.status();
    // A client that is not ready gets no request that would make it connect. The next check shows how this went.
    if (registry === 'idle' && this.options.role === 'client') engine.connect().catch(() => undefined);
    return { [key]: { status: registry === 'connected' ? 'up' : 'down', registry, instanceId } };
  }
}
