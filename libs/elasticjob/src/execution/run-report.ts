import { z } from 'zod';
import type { Logger } from '../support/logger.js';
import { LIMITS } from '../support/limits.js';
import type { LogLevel } from './create-context.js';

/** Without history a run's log ends with it, so its first warnings and errors also go to the application's log. */
const FORWARDED_LINES = 20;
const MESSAGE_CHARACTERS = 500;

export const liveReportSchema = z.object({
  runId: z.string(),
  progress: z.object({ done: z.number(), total: z.number(), message: z.string().optional() }).optional(),
  log: z.string().optional(),
});

export type LiveReport = z.infer<typeof liveReportSchema>;

/** What a run says about itself: its progress, and the tail of its log. */
export class RunReport {
  /** Whether there is something that other instances have not been shown. */
  changed = false;
  private progress?: LiveReport['progress'];
  private text = '';
  private forwarded = 0;

  constructor(
    private readonly logger: Logger,
    private readonly label: string,
  ) {}

  get log(): string | undefined {
    if (this.text.length <= LIMITS.logCharacters) return this.text || undefined;
    return `…${this.text.slice(1 - LIMITS.logCharacters)}`;
  }

  write(level: LogLevel, line: string): void {
    this.changed = true;
    this.text += level === 'info' ? `${line}\n` : `${level.toUpperCase()} ${line}\n`;
    // Cutting now and then, not at every line, keeps a tight loop cheap.
    if (this.text.length > 4 * LIMITS.logCharacters) this.text = this.text.slice(-1 - LIMITS.logCharacters);
    if (level !== 'info' && this.forwarded++ < FORWARDED_LINES) {
      this.logger[level](`${this.label}: ${line.slice(0, LIMITS.errorCharacters)}`);
    }
  }

  showProgress(done: number, total: number, message: string | undefined): void {
    if (!Number.isFinite(done) || !Number.isFinite(total)) return;
    this.changed = true;
    this.progress = { done, total, message: message?.toString().slice(0, MESSAGE_CHARACTERS) };
  }

  take(runId: string): LiveReport {
    this.changed = false;
    return { runId, progress: this.progress, log: this.log };
  }
}
