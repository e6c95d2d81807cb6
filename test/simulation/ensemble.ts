import { EmbeddedStore } from '../../libs/elasticjob/src/registry/embedded/embedded-store.js';
import type { Clock } from '../../libs/elasticjob/src/support/clock.js';
import type { Dice } from './random.js';

type Write<Result> = (store: EmbeddedStore) => Result;

/** A server that applies the ensemble's writes in order, some time after they were committed. */
export class Follower {
  readonly store: EmbeddedStore;
  /** How far behind it may fall, in milliseconds. */
  lag = 2;
  applying = false;
  private readonly backlog: { time: number; write: Write<unknown> }[] = [];
  private writeTime = 0;
  private scheduled = false;

  constructor(
    private readonly clock: Clock,
    private readonly dice: Dice,
  ) {
    this.store = new EmbeddedStore({ now: () => this.writeTime, monotonic: () => 0, after: () => () => undefined });
  }

  receive(write: Write<unknown>) {
    this.backlog.push({ time: this.clock.now(), write });
    if (this.scheduled) return;
    this.scheduled = true;
    this.clock.after(this.dice.between(0, this.lag), () => {
      this.scheduled = false;
      this.catchUp();
    });
  }

  catchUp() {
    this.applying = true;
    for (const { time, write } of this.backlog.splice(0)) {
      this.writeTime = time;
      write(this.store);
    }
    this.applying = false;
  }
}

/** Sessions read from followers, so a read can be stale as ZooKeeper's can. */
export class Ensemble {
  /** What is committed. */
  readonly leader: EmbeddedStore;
  readonly followers: Follower[];
  /** Hears of each create or set that took effect. */
  onStored: (path: string, data: string) => void = () => undefined;
  /** When each session ended, by instance id. */
  readonly sessionEnds: Record<string, number> = {};

  constructor(
    readonly clock: Clock,
    dice: Dice,
  ) {
    this.leader = new EmbeddedStore(clock);
    this.followers = [new Follower(clock, dice), new Follower(clock, dice)];
    this.commit((store) => store.ensure('/_cluster'));
  }

  commit<Result>(write: Write<Result>): Result {
    for (const follower of this.followers) follower.receive(write);
    return write(this.leader);
  }
}
