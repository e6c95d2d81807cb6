import type { Answer, Call } from '../protocol.js';
import { Fifo } from '../../../support/fifo.js';
import type { Tree } from './tree.js';

/** Enough to keep the server busy, and few enough that a lease probe never waits long behind them. */
const MOST_IN_FLIGHT = 512;

/** Feeds the application's calls to the server at the pace of its answers. */
export class CallWindow {
  private waiting: Fifo<Call> = new Fifo();
  private inFlight: number = 0;
  private held: boolean = false;
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly onAnswer: (call: Call, answer: Answer) => void,
  ) {}

  get isIdle(): boolean {
    return this.inFlight === 0 && !this.waiting.peek();
  }

  add(call: Call): void {
    this.waiting.push(call);
    this.pump();
  }

  /** No further call starts until the work is done. */
  async holdDuring(work: () => Promise<void>): Promise<void> {
    this.held = true;
    await work();
    this.held = false;
    this.pump();
  }

  discardWaiting(): void {
    this.waiting = new Fifo();
  }

  whenIdle(callback: () => void): void {
    this.onIdle = callback;
    this.pump();
  }

  private pump(): void {
    while (!this.held && this.inFlight < MOST_IN_FLIGHT && this.waiting.peek()) {
      const call = this.waiting.shift()!;
      this.inFlight++;
      this.tree.run(call, (answer) => {
        this.inFlight--;
        this.onAnswer(call, answer);
        this.pump();
      });
    }
    if (this.onIdle && this.isIdle) this.onIdle();
  }
}
