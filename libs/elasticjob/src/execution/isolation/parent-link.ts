import type { Clock } from '../../support/clock.js';
import { describeError } from '../../support/describe-error.js';
import { ElasticJobError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { createContext } from '../create-context.js';
import type { RunControl, RunHandler } from '../job-handler.js';
import { JobAbortedError, type ShardingContext } from '../sharding-context.js';
import type { Failure, SentValues, ToChild, ToParent } from './messages.js';
import { ReportThrottle } from './report-throttle.js';

/** The child's side of an isolated run. */
export class ParentLink {
  private readonly abort = new AbortController();
  private readonly saves = new Map<number, (refusal?: Error) => void>();
  private readonly reports: ReportThrottle;
  private lastSaveId = 0;
  private yielding = false;

  constructor(clock: Clock) {
    this.reports = new ReportThrottle(clock, (report) => void this.send(report));
  }

  /** Runs the one attempt that the parent asks for, and resolves once the parent has been told how it ended. */
  async serve(run: RunHandler): Promise<void> {
    // The parent decides when this process stops, even if a supervisor signals the whole service.
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
    const values = await new Promise<SentValues>((resolve) => {
      process.on('message', (message: ToChild) =>
        message.type === 'run' ? resolve(message.values) : this.on(message),
      );
      void this.send({ type: 'ready' });
    });
    const control: RunControl = {
      shouldYield: () => this.yielding,
      guardProcessGroup() {
        throw new ElasticJobError('UNSUPPORTED', 'An isolated run cannot guard another process group');
      },
    };
    let failure: Failure | undefined;
    try {
      await run(this.createContext(values), control);
    } catch (error) {
      failure = { ...describeError(error), retryable: (error as Partial<Failure> | undefined)?.retryable !== false };
    }
    this.reports.flush();
    await this.send({ type: 'finished', failure });
  }

  private on(message: Exclude<ToChild, { type: 'run' }>): void {
    if (message.type === 'saved') {
      const { id, refusal } = message;
      const error = refusal?.code ? new ElasticJobError(refusal.code, refusal.message) : new Error(refusal?.message);
      this.saves.get(id)?.(refusal && error);
      this.saves.delete(id);
      return;
    }
    this.yielding = true;
    if (message.type === 'abort') this.abort.abort(new JobAbortedError(message.kind, message.message));
  }

  private createContext(values: SentValues): ShardingContext {
    const { reports } = this;
    return createContext(
      { ...values, scheduledTime: new Date(values.scheduledTime) },
      {
        readSignal: () => this.abort.signal,
        writeLog: (level, text) => reports.report({ type: 'log', level, text: text.slice(-LIMITS.logCharacters) }),
        showProgress: (done, total, message) => reports.report({ type: 'progress', done, total, message }),
        storeCheckpoint: (checkpoint) => this.save(checkpoint),
      },
    );
  }

  private save(checkpoint: unknown): Promise<void> {
    const id = ++this.lastSaveId;
    return new Promise((resolve, reject) => {
      this.saves.set(id, (refusal) => (refusal ? reject(refusal) : resolve()));
      void this.send({ type: 'save', id, checkpoint });
    });
  }

  /** A failure means that the parent is gone, and this process is about to be killed. */
  private send(message: ToParent): Promise<unknown> {
    return new Promise((resolve) => process.send?.(message, undefined, {}, resolve));
  }
}
