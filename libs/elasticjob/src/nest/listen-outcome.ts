import { errorMonitor, type EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { HttpAdapterHost, ModulesContainer } from '@nestjs/core';

/** An HTTP adapter, or a microservice's transport. */
interface Listener {
  listen(...args: unknown[]): unknown;
  getHttpServer?(): EventEmitter;
}

/** What the application's `listen()` will call. A plain application context has nothing. */
export function findListener({ httpAdapter }: HttpAdapterHost, modules: ModulesContainer): Listener | undefined {
  if (httpAdapter) return httpAdapter;
  // The registry replays what it holds at once. Nest has it since 11.1.4.
  let transport: Listener | undefined;
  modules
    .getRpcTargetRegistry?.<Listener>()
    .subscribe((target) => (transport = target))
    .unsubscribe();
  return transport;
}

/**
 * Tells whether an application got its port. Nest has no hook for that, and does not say whether `listen()` is
 * going to be called at all. But `listen()` reaches the adapter in the same turn of the event loop as the last
 * bootstrap hook, so one turn later it is known.
 */
export class ListenOutcome {
  private attempt?: Promise<boolean>;

  /** `onFailure` also hears of a `listen()` that comes long after `init()`. */
  constructor(adapter: Listener, onFailure: () => void) {
    const listen = adapter.listen.bind(adapter);
    adapter.listen = (...args) => {
      const server = adapter.getHttpServer?.();
      let settle!: (listening: boolean) => void;
      const fail = (): void => settle(false);
      this.attempt = new Promise<boolean>((resolve) => (settle = resolve)).finally(() =>
        server?.off(errorMonitor, fail),
      );
      void this.succeeded().then((listening) => listening || onFailure());

      // Express reports a failure on the server, Fastify and transports to the callback. A malformed port throws.
      server?.on(errorMonitor, fail);
      const callback = typeof args.at(-1) === 'function' ? (args.pop() as (...results: unknown[]) => void) : undefined;
      try {
        return listen(...args, (...results: unknown[]) => {
          settle(!results[0]);
          callback?.(...results);
        });
      } catch (error) {
        fail();
        throw error;
      }
    };
  }

  /** True when the application listens, or has not tried to. A failure that it retries at once does not count. */
  async succeeded(): Promise<boolean> {
    for (;;) {
      const { attempt } = this;
      const listening = (await attempt) ?? true;
      await setImmediate();
      if (attempt === this.attempt) return listening;
    }
  }
}
