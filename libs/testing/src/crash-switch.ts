import type { EmbeddedRegistry } from '../../elasticjob/src/registry/embedded/embedded-registry.js';
import type { Registry } from '../../elasticjob/src/registry/registry.js';
import type { Clock } from '../../elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../elasticjob/src/support/errors.js';

/** One instance's view of the clock and the registry, which can be cut as its death would. */
export class CrashSwitch {
  readonly clock: Clock;
  readonly registry: Registry;
  crashed = false;
  /** The timers that fell due after the crash. Undefined while time runs. */
  private held?: Set<() => void>;

  constructor(
    clock: Clock,
    private readonly embedded: EmbeddedRegistry,
  ) {
    this.clock = {
      now: () => clock.now(),
      monotonic: () => clock.monotonic(),
      after: (milliseconds, callback) => {
        const cancel = clock.after(milliseconds, () => (this.held ? this.held.add(callback) : callback()));
        return () => {
          cancel();
          this.held?.delete(callback);
        };
      },
    };
    this.registry = {
      address: embedded.address,
      connect: (onEvent) =>
        this.crashed
          ? Promise.reject(new ElasticJobError('REGISTRY_UNAVAILABLE', 'This instance has crashed'))
          : embedded.connect(onEvent),
    };
  }

  crash(): void {
    this.crashed = true;
    this.held ??= new Set();
    this.embedded.latestSession?.expire();
  }

  /** Lets a crashed instance's time run again, so that it can be cleaned up. It stays cut off from the registry. */
  releaseTimers(): void {
    const { held } = this;
    this.held = undefined;
    held?.forEach((callback) => callback());
  }
}
