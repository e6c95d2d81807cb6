import { EMPTY } from 'rxjs';
import { JobOperations } from '../operations/job-operations.js';
import { ElasticJobError } from '../support/errors.js';
import type { Startup } from './startup.js';

/** Operates every job of the namespace. Inject it anywhere: the module is global. */
export abstract class ElasticJobService extends JobOperations {
  /**
   * Resolves once this instance's jobs are registered. Only code that starts in a lifecycle hook needs it, and the
   * hook itself must not await it: jobs start after every hook.
   */
  abstract ready(): Promise<void>;
}

type Operation = Exclude<keyof JobOperations, 'events$' | 'historyReader' | 'as'>;

const OPERATIONS: Record<Operation, true> = {
  list: true,
  get: true,
  instances: true,
  history: true,
  trigger: true,
  backfill: true,
  queued: true,
  outcomes: true,
  cancel: true,
  pause: true,
  resume: true,
  pauseInstance: true,
  resumeInstance: true,
  update: true,
  reset: true,
  upsert: true,
  remove: true,
  dump: true,
};

/** The engine's operations, held back while the jobs start. Without an engine, each is refused. */
export function createService(operations: JobOperations | undefined, startup: Startup): ElasticJobService {
  const call = async (name: Operation, args: unknown[]): Promise<unknown> => {
    if (!operations) {
      throw new ElasticJobError('UNSUPPORTED', `Cannot call ${name}(): ElasticJobModule has "enabled: false"`);
    }
    const tooEarly = startup.phase === 'booting';
    await startup.afterPendingStart();
    try {
      return await (operations[name] as (...args: unknown[]) => Promise<unknown>)(...args);
    } catch (error) {
      if (!tooEarly || !(error instanceof ElasticJobError) || error.code !== 'JOB_NOT_FOUND') throw error;
      const advice = 'Jobs are registered once the application has booted; in a lifecycle hook, use ready().then(...)';
      throw new ElasticJobError(error.code, `${error.message}\n${advice}`);
    }
  };
  const methods = Object.keys(OPERATIONS).map((name) => [name, (...args: unknown[]) => call(name as Operation, args)]);
  return {
    ...(Object.fromEntries(methods) as Pick<JobOperations, Operation>),
    events$: operations?.events$ ?? EMPTY,
    historyReader: operations?.historyReader,
    as: (actor) => createService(operations?.as(actor), startup),
    ready: () => startup.ready(),
  };
}
