import { hash } from 'node:crypto';
import { within } from '../history/within.js';
import type { Clock } from '../support/clock.js';
import { describeError } from '../support/describe-error.js';
import type { Logger } from '../support/logger.js';
import { deferred, settlesWithin } from '../support/waiting.js';
import type { Alert } from './alert.js';
import type { Channel } from './channels/channel.js';

const MINUTE = 60_000;
const RETRY_WAITS: readonly number[] = [5_000, 30_000, 2 * MINUTE];
const MOST_WAITING = 10_000;
/** The chat robots take 20 a minute, from all instances together. */
const MESSAGES_A_MINUTE = 5;

/** One channel's queue. Whatever the channel does, it holds up only its own alerts. */
export class Outbox {
  readonly id: string;
  private readonly waiting: Alert[] = [];
  private readonly sentAt: number[] = [];
  private readonly aborter = new AbortController();
  private sending?: Promise<void>;
  private interrupt?: () => void;
  private abandon?: (why: Error) => void;
  private closing = false;

  constructor(
    private readonly channel: Channel,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {
    this.id = hash('sha256', channel.destination).slice(0, 12);
  }

  put(alert: Alert): void {
    if (this.aborter.signal.aborted) return;
    if (this.waiting.length >= MOST_WAITING) return this.giveUp([alert], 'too many are waiting');
    this.waiting.push(alert);
    this.sending ??= this.sendAll();
  }

  /** Tries once more to send what waits, for this long at most. */
  async close(milliseconds: number): Promise<void> {
    this.closing = true;
    this.interrupt?.();
    if (this.sending) await settlesWithin(this.clock, milliseconds, this.sending);
    if (this.waiting.length > 0) this.giveUp(this.waiting.splice(0), 'the application is shutting down');
    this.abandon?.(new Error('the application is shutting down'));
    this.aborter.abort();
  }

  private async sendAll(): Promise<void> {
    do {
      const crowded = this.channel.readByPeople && this.sentAt.length === MESSAGES_A_MINUTE;
      const wait = crowded ? this.sentAt.shift()! + MINUTE - this.clock.monotonic() : 0;
      if (wait > 0) await this.pause(wait);
      if (this.channel.readByPeople) this.sentAt.push(this.clock.monotonic());
      const together = this.channel.readByPeople && (wait > 0 || this.waiting.length > MESSAGES_A_MINUTE);
      await this.send(this.waiting.splice(0, together ? Infinity : 1));
    } while (this.waiting.length > 0);
    this.sending = undefined;
  }

  private async send(alerts: Alert[]): Promise<void> {
    for (let tries = 0; ; tries++) {
      // A handler of the user's may ignore the signal.
      const abandoned = new Promise<never>((_, reject) => (this.abandon = reject));
      try {
        return await within(
          this.clock,
          MINUTE,
          Promise.race([this.channel.send(alerts, this.aborter.signal), abandoned]),
        );
      } catch (error) {
        const wait = RETRY_WAITS[tries];
        if (wait === undefined || this.closing) return this.giveUp(alerts, describeError(error).message);
        if (tries === 0)
          this.logger.warn(`Will try again to alert by ${this.channel.name}: ${describeError(error).message}`);
        await this.pause(wait);
      }
    }
  }

  private async pause(milliseconds: number): Promise<void> {
    if (this.closing) return;
    const interruption = deferred();
    this.interrupt = interruption.resolve;
    await settlesWithin(this.clock, milliseconds, interruption.promise);
  }

  private giveUp(alerts: Alert[], why: string): void {
    const more = alerts.length > 1 ? ` and ${alerts.length - 1} more` : '';
    this.logger.error(`Could not alert by ${this.channel.name} (${why}): ${alerts[0]!.title}${more}`);
  }
}
