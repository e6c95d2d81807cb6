import { ReplyLostError, type Watcher } from '../registry.js';
import { type Call, isRead } from './protocol.js';
import { Fifo } from '../../support/fifo.js';

export interface PendingCall {
  readonly call: Call;
  readonly watcher: Watcher | undefined;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: Error) => void;
  /** The call will get no answer, and rejects with this when its turn comes. */
  failure: Error | undefined;
}

/** The calls that have not settled, which settle in the order in which they were made. */
export class PendingCalls {
  private readonly queue: Fifo<PendingCall> = new Fifo();

  add(pending: PendingCall): void {
    this.queue.push(pending);
    this.rejectFailedAtHead();
  }

  /** Hands over the oldest call, which `settle` must resolve or reject. */
  settleNext(settle: (pending: PendingCall) => void): void {
    settle(this.queue.shift()!);
    this.rejectFailedAtHead();
  }

  /** Those that still await an answer. */
  unanswered(): Call[] {
    return this.queue.toArray().flatMap(({ call, failure }) => (failure ? [] : [call]));
  }

  loseWrites(): void {
    for (const pending of this.queue.toArray()) {
      if (isRead(pending.call)) continue;
      pending.failure ??= new ReplyLostError(`The connection broke during a write to ${pending.call[1]}`);
    }
    this.rejectFailedAtHead();
  }

  rejectAll(error: Error): void {
    for (const pending of this.queue.toArray()) pending.failure ??= error;
    this.rejectFailedAtHead();
  }

  private rejectFailedAtHead(): void {
    for (let head = this.queue.peek(); head?.failure; head = this.queue.peek()) {
      this.queue.shift();
      head.reject(head.failure);
    }
  }
}
