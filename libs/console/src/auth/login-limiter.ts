import type { Clock } from '../../../elasticjob/src/support/clock.js';
import { HttpError } from '../http/http-error.js';

const WINDOW_MILLISECONDS = 5 * 60_000;
const FAILURES = { byAddressAndName: 5, byAddress: 50, byName: 50 };

interface Attempt {
  readonly address: string;
  readonly name: string;
  readonly time: number;
}

/** Bounds password guessing, from one address or at one name. */
export class LoginLimiter {
  /** Oldest first. Each costs its sender an scrypt, which keeps the list short. */
  private attempts: Attempt[] = [];

  constructor(private readonly clock: Clock) {}

  /**
   * Counts an attempt as failed before its password is checked, so that parallel guesses gain nothing.
   * Returns what to call if it succeeds.
   */
  admit(address: string, name: string): () => void {
    const time = this.clock.monotonic();
    this.attempts = this.attempts.filter((attempt) => time - attempt.time < WINDOW_MILLISECONDS);
    const fromAddress = this.attempts.filter((attempt) => attempt.address === address);
    this.refuseAt(FAILURES.byAddress, fromAddress, time);
    this.refuseAt(FAILURES.byAddressAndName, named(fromAddress, name), time);
    this.refuseAt(FAILURES.byName, named(this.attempts, name), time);
    this.attempts.push({ address, name, time });
    return () => {
      this.attempts = this.attempts.filter((attempt) => attempt.address !== address || attempt.name !== name);
    };
  }

  private refuseAt(limit: number, failures: Attempt[], now: number): void {
    const oldest = failures.at(-limit);
    if (!oldest) return;
    const seconds = Math.ceil((oldest.time + WINDOW_MILLISECONDS - now) / 1000);
    throw new HttpError('TOO_MANY_LOGINS', `Too many failed logins. Try again in ${seconds} s.`, {
      'Retry-After': String(seconds),
    });
  }
}

const named = (attempts: Attempt[], name: string): Attempt[] => attempts.filter((attempt) => attempt.name === name);
