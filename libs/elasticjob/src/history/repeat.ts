import type { Cancel, Clock } from '../support/clock.js';

/** Runs a task again and again, with a rest before each run. The task deals with its own errors. */
export function repeat(clock: Clock, restMilliseconds: number, task: () => Promise<void>): Cancel {
  let stopped = false;
  let cancel: Cancel;
  const rest = (): void => {
    if (!stopped) cancel = clock.after(restMilliseconds, () => void task().finally(rest));
  };
  rest();
  return () => {
    stopped = true;
    cancel();
  };
}
