import { ElasticJobError } from '../support/errors.js';
import { deferred } from '../support/waiting.js';

/** How far this instance is with starting its jobs. */
export class Startup {
  private readonly outcome = deferred<boolean>();
  /** `booting`: the application's own hooks are still running, so waiting for the start would never end. */
  phase: 'booting' | 'starting' | 'settled' = 'booting';

  /** Only the first call counts. */
  settle(started: boolean): void {
    this.phase = 'settled';
    this.outcome.resolve(started);
  }

  /** Waits for a start that is under way, however it ends. */
  async afterPendingStart(): Promise<void> {
    if (this.phase === 'starting') await this.outcome.promise;
  }

  async ready(): Promise<void> {
    if (await this.outcome.promise) return;
    throw new ElasticJobError('REGISTRY_UNAVAILABLE', 'The application stopped before its jobs had started');
  }
}
