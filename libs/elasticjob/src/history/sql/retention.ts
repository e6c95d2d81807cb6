import type { Cancel } from '../../support/clock.js';
import { describeError } from '../../support/describe-error.js';
import type { ObservedInstance } from '../observed-instance.js';
import { repeat } from '../repeat.js';
import type { Prepared } from './prepared.js';
import { prune } from './prune.js';
import { DAY } from './spans.js';
import type { Store } from './store.js';

const REST_MILLISECONDS = 60_000;

/** Prunes once a minute, while this instance is the oldest. */
export function enforceRetention(store: Store, days: number, whenReady: Prepared, instance: ObservedInstance): Cancel {
  const { clock, engine, logger } = instance;
  let stopped = false;
  let failing = false;
  const goOn = async (): Promise<boolean> => {
    await new Promise(setImmediate);
    return !stopped && engine().status().oldest;
  };
  const stop = repeat(clock, REST_MILLISECONDS, async () => {
    if (!engine().status().oldest) return;
    try {
      const now = clock.now();
      await whenReady(() => prune(store, days === 0 ? 0 : now - days * DAY, now, goOn));
      failing = false;
    } catch (error) {
      if (!failing && !stopped)
        logger.warn(`Cannot prune history at ${store.address}: ${describeError(error).message}`);
      failing = true;
    }
  });
  return () => {
    stopped = true;
    stop();
  };
}
