import { Observable, type Observer, type Operator, Subscriber, type Subscription } from 'rxjs';

type Next<T> = (value: T) => unknown;

/** RxJS rethrows a subscriber's error from a timer, which ends the process. This hands it to `onError` instead. */
export function guardSubscribers<Value>(
  source: Observable<Value>,
  onError: (error: unknown) => void,
): Observable<Value> {
  class Guarded<T> extends Observable<T> {
    // Operators derive their streams through `lift`, so piped streams are guarded too.
    override lift<R>(operator?: Operator<T, R>): Observable<R> {
      return Object.assign(new Guarded<R>(), { source: this, operator });
    }

    override subscribe(
      observer?: Partial<Observer<T>> | Next<T> | null,
      error?: Next<unknown> | null,
      complete?: (() => void) | null,
    ): Subscription {
      if (observer instanceof Subscriber) return super.subscribe(observer);
      const target: Partial<Observer<T>> & { next?: Next<T> } =
        typeof observer === 'object' && observer
          ? observer
          : { next: observer ?? undefined, error: error ?? undefined, complete: complete ?? undefined };
      return super.subscribe({
        next(value) {
          try {
            const result: unknown = target.next?.(value);
            if (result instanceof Promise) result.catch(onError);
          } catch (thrown) {
            onError(thrown);
          }
        },
        error: (thrown) => (target.error ? target.error(thrown) : onError(thrown)),
        complete: () => target.complete?.(),
      });
    }
  }
  return new Guarded<Value>((subscriber) => source.subscribe(subscriber));
}
