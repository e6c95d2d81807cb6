import type { EventBus } from '../listener/event-bus.js';
import type { ProblemKind } from '../listener/events.js';
import { type Session, SessionEndedError } from '../registry/registry.js';
import { TimerQueue } from '../schedule/timer-queue.js';
import type { Clock } from '../support/clock.js';
import { describeError } from '../support/describe-error.js';
import { EARLY_TOLERANCE } from './plan.js';

export interface ScopeParts {
  readonly session: Session;
  readonly instanceId: string;
  readonly clock: Clock;
  readonly events: EventBus;
  readonly random: () => number;
}

/** What all coordination under one session shares. When the session ends, all of it is dropped and built anew. */
export class Scope {
  readonly session: Session;
  readonly instanceId: string;
  readonly clock: Clock;
  readonly events: EventBus;
  readonly random: () => number;
  readonly timers: TimerQueue;
  /** Cluster time less server time. */
  clockOffset = 0;
  ended = false;

  constructor({ session, instanceId, clock, events, random }: ScopeParts) {
    this.session = session;
    this.instanceId = instanceId;
    this.clock = clock;
    this.events = events;
    this.random = random;
    this.timers = new TimerQueue(clock, () => this.now());
  }

  /** The local clock, held back when it is ahead of the cluster's. */
  now(): number {
    return Math.floor(Math.min(this.clock.now(), this.session.serverTime() + this.clockOffset + EARLY_TOLERANCE));
  }

  report(kind: ProblemKind, message: string, jobName?: string, shardingItem?: number): void {
    this.events.emit({ type: 'problem', kind, message, jobName, shardingItem });
  }

  /** For an error in coordination itself. The end of the session is not one. */
  reportFailure(error: unknown, jobName?: string): void {
    if (this.ended || error instanceof SessionEndedError) return;
    const { message, stack } = describeError(error);
    this.report('coordination-failed', stack ?? message, jobName);
  }

  end(): void {
    this.ended = true;
    this.timers.stop();
  }
}
