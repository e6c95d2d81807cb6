/** Large enough to share the cost of a message, small enough that the other process starts early on a burst. */
const BATCH_SIZE = 64;

/** Gathers messages into batches. */
export class Outbox<Message> {
  private batch: Message[] = [];
  private scheduled: boolean = false;

  constructor(
    private readonly deliver: (batch: Message[]) => void,
    private readonly schedule: (flush: () => void) => void,
  ) {}

  add(message: Message): void {
    if (this.batch.push(message) >= BATCH_SIZE) return this.flush();
    if (this.scheduled) return;
    this.scheduled = true;
    this.schedule(() => {
      this.scheduled = false;
      this.flush();
    });
  }

  /** Sends this message, and all before it, now. */
  send(message: Message): void {
    this.batch.push(message);
    this.flush();
  }

  flush(): void {
    if (this.batch.length > 0) this.deliver(this.batch.splice(0));
  }
}
