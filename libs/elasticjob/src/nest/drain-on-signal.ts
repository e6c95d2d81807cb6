import type { Cancel } from '../support/clock.js';

const SIGNALS = ['SIGTERM', 'SIGINT'] as const;

/**
 * Drains on a signal, then raises it again so that the process ends as it would have. The caller cancels this when
 * the application closes, as it does under `enableShutdownHooks()`: ending the process is then up to the application.
 */
export function drainOnSignal(drain: () => Promise<void>): Cancel {
  let cancelled = false;
  let draining = false;
  const cancel = (): void => {
    cancelled = true;
    SIGNALS.forEach((signal) => process.off(signal, onSignal));
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    if (draining) return;
    draining = true;
    // A `once` listener is gone after this signal, so a second would kill the process in the middle of its work.
    const handledOnce = process.rawListeners(signal).some((listener) => 'listener' in listener);
    void drain().finally(() => {
      if (cancelled) return;
      cancel();
      if (!handledOnce) process.kill(process.pid, signal);
    });
  };
  SIGNALS.forEach((signal) => process.prependListener(signal, onSignal));
  return cancel;
}
