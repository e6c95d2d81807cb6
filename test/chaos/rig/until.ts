import { setTimeout as sleep } from 'node:timers/promises';

/** Far beyond any recovery, so that only a cluster that is stuck meets it, and not a loaded machine. */
export const PATIENCE_MILLISECONDS = 90_000;

/** Polls for what happens in other processes, and resolves to the first truthy value. */
export async function until<Value>(
  what: string,
  look: () => Value | Promise<Value>,
  interval: number = 25,
): Promise<NonNullable<Value>> {
  for (
    const deadline = performance.now() + PATIENCE_MILLISECONDS;
    performance.now() < deadline;
    await sleep(interval)
  ) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}
