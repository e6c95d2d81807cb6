import { systemClock } from '../../../support/clock.js';
import type { HighWater } from '../protocol.js';
import type { DriverStat } from './driver.js';

/** How fast two healthy clocks may drift apart, in milliseconds a millisecond. */
const DRIFT = 0.000_2;

/** What the replies to writes reveal about the server: its clock, and how far its history has come. */
export class ServerView {
  private offset: number = -Infinity;
  private probedAt: number = systemClock.monotonic();

  constructor(
    public highWater: HighWater = { transaction: 0, probeCreation: 0, probeVersion: 0 },
    private readonly onOffset: (offset: number) => void,
  ) {}

  serverTime(): number {
    return systemClock.monotonic() + this.offset;
  }

  /** The server stamped the write before now, so each reply gives a lower bound of its clock. The highest is kept. */
  noteWrite(stat: DriverStat): void {
    if (stat.mzxid > this.highWater.transaction) this.highWater = { ...this.highWater, transaction: stat.mzxid };
    const bound = stat.mtime.getTime() - systemClock.monotonic();
    if (bound <= this.offset) return;
    this.offset = bound;
    this.onOffset(bound);
  }

  /** Returns false if the server has forgotten writes that it had acknowledged. */
  noteProbe(stat: DriverStat, sentAt: number): boolean {
    const { transaction, probeCreation, probeVersion } = this.highWater;
    if (stat.mzxid < transaction || (stat.czxid === probeCreation && stat.version <= probeVersion)) return false;
    this.highWater = { transaction, probeCreation: stat.czxid, probeVersion: stat.version };

    this.offset -= (sentAt - this.probedAt) * DRIFT;
    this.probedAt = sentAt;
    // The stamp is also later than the sending. An estimate beyond that means the server's clock has stepped back.
    if (this.offset > stat.mtime.getTime() + 1 - sentAt) this.offset = -Infinity;
    this.noteWrite(stat);
    this.onOffset(this.offset);
    return true;
  }
}
