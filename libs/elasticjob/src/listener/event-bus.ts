import { type Observable, Subject } from 'rxjs';
import type { Clock } from '../support/clock.js';
import { copyWith } from '../support/copy-with.js';
import { describeError } from '../support/describe-error.js';
import { guardSubscribers } from '../support/guard-subscribers.js';
import type { Logger } from '../support/logger.js';
import type { ElasticJobEvent, EventBody } from './events.js';

/** Carries one instance's events to the log, history, alerts, metrics and the user. */
export class EventBus {
  private readonly subject = new Subject<ElasticJobEvent>();
  /** A subscriber that throws is logged, and disturbs nothing else. */
  readonly events$: Observable<ElasticJobEvent>;
  /** Empty until this instance has joined, and in a client. */
  instanceId = '';

  constructor(
    private readonly clock: Clock,
    logger: Logger,
  ) {
    this.events$ = guardSubscribers(this.subject, (error) => {
      const { message, stack } = describeError(error);
      logger.error(`A subscriber of events$ threw: ${message}`, stack);
    });
  }

  emit(body: EventBody): void {
    this.subject.next(copyWith(body, { time: this.clock.now(), instanceId: this.instanceId }) as ElasticJobEvent);
  }

  complete(): void {
    this.subject.complete();
  }
}
