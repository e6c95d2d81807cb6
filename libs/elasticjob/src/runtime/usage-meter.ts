import type { Usage } from '../cluster/cluster-node.js';
import type { Clock } from '../support/clock.js';

/** This process's load, for the console. */
export class UsageMeter {
  private since: number;
  private cpu = process.cpuUsage();
  private worstDelay = 0;

  constructor(private readonly clock: Clock) {
    this.since = clock.monotonic();
  }

  /** How late a timer fired. A monitor of its own would wake an idle process a hundred times a second. */
  noteDelay(milliseconds: number): void {
    this.worstDelay = Math.max(this.worstDelay, milliseconds);
  }

  /** Since the last reading. */
  read(): Usage {
    const [now, cpu] = [this.clock.monotonic(), process.cpuUsage()];
    const busyMicroseconds = cpu.user + cpu.system - this.cpu.user - this.cpu.system;
    const usage = {
      cpuPercent: Math.round(busyMicroseconds / Math.max(now - this.since, 1)) / 10,
      memoryBytes: process.memoryUsage.rss(),
      eventLoopDelayMilliseconds: Math.round(this.worstDelay),
    };
    [this.since, this.cpu, this.worstDelay] = [now, cpu, 0];
    return usage;
  }
}
