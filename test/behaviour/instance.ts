import { EventBus } from '../../libs/elasticjob/src/listener/event-bus.js';
import type { JobOperations } from '../../libs/elasticjob/src/operations/job-operations.js';
import { EmbeddedRegistry } from '../../libs/elasticjob/src/registry/embedded/embedded-registry.js';
import type { EmbeddedStore } from '../../libs/elasticjob/src/registry/embedded/embedded-store.js';
import type { Session } from '../../libs/elasticjob/src/registry/registry.js';
import type { EngineOptions } from '../../libs/elasticjob/src/runtime/engine-options.js';
import { Engine } from '../../libs/elasticjob/src/runtime/engine.js';
import type { InstanceSettings } from '../../libs/elasticjob/src/runtime/job-definition.js';
import { CrashSwitch } from '../../libs/testing/src/crash-switch.js';

export const NAMESPACE = 'test';
const CALLS = ['get', 'exists', 'children', 'create', 'set', 'remove'] as const;

export interface InstanceOptions
  extends
    Partial<InstanceSettings>,
    Partial<Pick<EngineOptions, 'environment' | 'schedule' | 'shutdownGraceMilliseconds' | 'nameOfClass'>> {
  /** Its clock less the server's, in milliseconds. */
  skew?: number;
}

/** One engine, with a clock that can be wrong and a registry whose calls are noted. */
export class Instance {
  readonly engine: Engine;
  readonly operations: JobOperations;
  readonly registry: EmbeddedRegistry;
  readonly life: CrashSwitch;
  readonly events: EventBus;
  readonly logs: string[] = [];
  readonly calls: { write: boolean; path: string }[] = [];
  skew: number;
  /** It dies just after this many more writes. */
  writesToLive = Infinity;
  /** How long each reply takes, in milliseconds. To keep replies in order, lower it only while none is due. */
  replyDelay = 0;

  constructor(
    readonly name: string,
    store: EmbeddedStore,
    random: () => number,
    options: InstanceOptions,
  ) {
    const { skew = 0, environment, schedule = true, shutdownGraceMilliseconds = 25_000, nameOfClass, ...own } = options;
    this.skew = skew;
    this.registry = new EmbeddedRegistry(store, NAMESPACE);
    this.life = new CrashSwitch(store.clock, this.registry);
    const clock = { ...this.life.clock, now: (): number => store.clock.now() + this.skew };
    const log = (line: string): void => void this.logs.push(line);
    const logger = { debug: log, log, warn: log, error: log };
    this.events = new EventBus(clock, logger);
    this.engine = new Engine({
      ...{ clock, logger, events: this.events, random, environment, schedule, shutdownGraceMilliseconds, nameOfClass },
      registry: {
        address: this.registry.address,
        connect: async (onEvent) => this.observed(await this.life.registry.connect(onEvent)),
      },
      // Like containers, all have one address and one pid.
      instance: { ip: '10.0.0.1', pid: 1, host: name, weight: 1, labels: {}, timeZone: 'UTC', ...own },
    });
    this.operations = this.engine.operations;
  }

  get id(): string {
    return this.events.instanceId;
  }

  private observed(session: Session): Session {
    for (const method of CALLS) {
      const call = session[method].bind(session) as (path: string, ...rest: unknown[]) => unknown;
      const write = CALLS.indexOf(method) >= CALLS.indexOf('create');
      const noted = (path: string, ...rest: unknown[]): unknown => {
        const reply = call(path, ...rest);
        this.calls.push({ write, path });
        if (write && --this.writesToLive === 0) this.life.crash();
        if (this.replyDelay === 0) return reply;
        const delayed = new Promise<void>((resolve) => this.life.clock.after(this.replyDelay, resolve));
        return Promise.all([reply, delayed]).then(([value]) => value);
      };
      Object.assign(session, { [method]: noted });
    }
    return session;
  }
}
