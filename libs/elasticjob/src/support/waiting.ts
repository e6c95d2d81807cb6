import type { Clock } from './clock.js';

export interface Deferred<Value = void> {
  readonly promise: Promise<Value>;
  readonly resolve: (value: Value) => void;
}

export function deferred<Value = void>(): Deferred<Value> {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => (resolve = settle));
  return { promise, resolve };
}

/** Waits for `work`, but no longer than this. Tells whether it settled. */
export async function settlesWithin(clock: Clock, milliseconds: number, work: Promise<unknown>): Promise<boolean> {
  const verdict = deferred<boolean>();
  const cancel = clock.after(milliseconds, () => verdict.resolve(false));
  const settled = (): void => verdict.resolve(true);
  work.then(settled, settled);
  return verdict.promise.finally(cancel);
}
