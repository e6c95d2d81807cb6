import type { EventBus } from '../listener/event-bus.js';
import type { JobOperations } from '../operations/job-operations.js';
import type { Session } from '../registry/registry.js';
import type { Clock } from '../support/clock.js';
import type { Logger } from '../support/logger.js';

/** The part of the engine that history, alerts and metrics ask about. */
export interface ObservedEngine {
  readonly operations: Pick<JobOperations, 'list'>;
  session(): Promise<Session>;
  status(): {
    readonly registry: 'idle' | 'connecting' | 'connected' | 'disconnected' | 'stopped';
    readonly oldest: boolean;
    readonly ownedShards: ReadonlyMap<string, number>;
  };
}

/** What history, alerts and metrics are given. */
export interface ObservedInstance {
  readonly namespace: string;
  readonly environment?: string;
  readonly events: EventBus;
  readonly clock: Clock;
  readonly logger: Logger;
  /** The engine is built after its observers, so this is not called before the first event or timer. */
  readonly engine: () => ObservedEngine;
}
