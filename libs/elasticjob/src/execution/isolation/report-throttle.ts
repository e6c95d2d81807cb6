import type { Cancel, Clock } from '../../support/clock.js';
import { LIMITS } from '../../support/limits.js';
import type { Report } from './messages.js';

const WINDOW_MILLISECONDS = 100;
const REPORTS_PER_WINDOW = 50;

/**
 * Keeps a tight loop from flooding the channel. Reports go out at once, since a run that then blocks its event loop
 * gets no later chance. Past the allowance, only the latest progress and the end of the log are held for later.
 */
export class ReportThrottle {
  private windowEnd = 0;
  private allowance = 0;
  private heldLines: (Report & { type: 'log' })[] = [];
  private heldCharacters = 0;
  private heldProgress?: Report;
  private cancelFlush?: Cancel;

  constructor(
    private readonly clock: Clock,
    private readonly send: (report: Report) => void,
  ) {}

  report(report: Report): void {
    if (this.clock.monotonic() >= this.windowEnd) {
      this.flush();
      this.windowEnd = this.clock.monotonic() + WINDOW_MILLISECONDS;
      this.allowance = REPORTS_PER_WINDOW;
    }
    if (this.allowance-- > 0) return this.send(report);
    this.cancelFlush ??= this.clock.after(WINDOW_MILLISECONDS, () => this.flush());
    if (report.type === 'progress') {
      this.heldProgress = report;
      return;
    }
    this.heldLines.push(report);
    this.heldCharacters += report.text.length + 1;
    while (this.heldCharacters > LIMITS.logCharacters && this.heldLines.length > 1) {
      this.heldCharacters -= (this.heldLines.shift()?.text.length ?? 0) + 1;
    }
  }

  flush(): void {
    this.cancelFlush?.();
    this.heldLines.forEach((line) => this.send(line));
    if (this.heldProgress) this.send(this.heldProgress);
    this.heldLines = [];
    this.heldCharacters = 0;
    this.heldProgress = this.cancelFlush = undefined;
  }
}
