import type { Clock } from '../support/clock.js';
import { settlesWithin } from '../support/waiting.js';

/** Settles as `work` does, or rejects once the time is up. The work itself goes on. */
export async function within<Result>(clock: Clock, milliseconds: number, work: Promise<Result>): Promise<Result> {
  if (await settlesWithin(clock, milliseconds, work)) return work;
  throw new Error(`No answer within ${milliseconds} ms`);
}
