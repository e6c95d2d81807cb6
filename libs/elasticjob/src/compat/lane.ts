const WIDTH = 8;

/** Keeps few requests in flight, however many jobs and shards are mirrored, so that a claim never queues behind them. */
export class Lane {
  private readonly tails = new Array<Promise<unknown>>(WIDTH).fill(Promise.resolve());
  private next = 0;

  run<Result>(request: () => Promise<Result>): Promise<Result> {
    const result = this.tails[this.next]!.then(request);
    this.tails[this.next] = result.catch(() => undefined);
    this.next = (this.next + 1) % WIDTH;
    return result;
  }
}
