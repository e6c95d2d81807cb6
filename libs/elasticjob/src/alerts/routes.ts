import type { Clock } from '../support/clock.js';
import type { Logger } from '../support/logger.js';
import type { Channel } from './channels/channel.js';
import type { ErrorHandling } from './error-handler.js';
import { Outbox } from './outbox.js';

/** Which channels hear about which job. */
export class Routes {
  /** By destination, so that jobs with the same recipients share a queue and its pace. */
  private readonly outboxes = new Map<string, Outbox>();
  private readonly common = new Set<Outbox>();
  /** Under `undefined`: for jobs that have none of their own. */
  private readonly handlings = new Map<string | undefined, ErrorHandling>();

  constructor(
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  get isEmpty(): boolean {
    return this.outboxes.size === 0;
  }

  addCommon(channel: Channel): void {
    this.common.add(this.outboxFor(channel));
  }

  setHandling(jobName: string | undefined, handling: ErrorHandling): void {
    this.handlings.set(jobName, handling);
    if (handling.channel) this.outboxFor(handling.channel);
  }

  handlingOf(jobName: string | undefined): ErrorHandling {
    return this.handlings.get(jobName) ?? this.handlings.get(undefined) ?? {};
  }

  outboxesOf(jobName: string | undefined): Outbox[] {
    const { channel } = this.handlingOf(jobName);
    return [...(channel ? new Set(this.common).add(this.outboxFor(channel)) : this.common)];
  }

  async close(milliseconds: number): Promise<void> {
    await Promise.all([...this.outboxes.values()].map((outbox) => outbox.close(milliseconds)));
  }

  private outboxFor(channel: Channel): Outbox {
    const outbox = this.outboxes.get(channel.destination) ?? new Outbox(channel, this.clock, this.logger);
    this.outboxes.set(channel.destination, outbox);
    return outbox;
  }
}
