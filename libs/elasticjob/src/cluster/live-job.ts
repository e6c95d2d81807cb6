import type { Capacity, Pool } from '../execution/capacity.js';
import type { RunHandler } from '../execution/job-handler.js';
import type { LocalRuns } from '../execution/local-runs.js';
import type { Queue } from '../firing/queue.js';
import type { ProblemKind } from '../listener/events.js';
import type { JobCode } from '../runtime/job-definition.js';
import type { OutcomeJournal } from '../shard/outcome.js';
import type { Ending } from '../shard/transitions.js';
import type { Logger } from '../support/logger.js';
import type { Watched } from './loop.js';
import type { StoredPlan } from './plan-store.js';
import type { Plan } from './plan.js';
import type { Pulse } from './pulse.js';
import type { Scope } from './scope.js';

/** What a process knows about one job across sessions. */
export class JobMemory {
  /** To rebuild it from. */
  plan?: Plan;
  /** For a job made at run time: when the list that last named it was created. */
  listCreatedAt?: number;
  /** By item, the handler that has not returned yet. */
  readonly unwinding = new Map<number, Promise<void>>();
  /** By item, how a claim ended that could not be released before its session did. */
  readonly unsettled = new Map<number, { readonly owner: string; readonly token: number; readonly ending: Ending }>();
}

/** What all jobs of one worker share. */
export interface JobHost {
  readonly scope: Scope;
  readonly logger: Logger;
  readonly runs: LocalRuns;
  readonly capacity: Capacity;
  readonly journal?: OutcomeJournal;
  readonly pulse: Pulse;
  /** The write of the claim that this session sent last. */
  lastClaim?: Promise<unknown>;
  readonly keepsSchedule: boolean;
  readonly stopping: boolean;
  /** Until this time this instance could start nothing. */
  readonly cutOffUntil: number;
  /** The registry was restored: what was due up to this time may have run already. */
  readonly forgottenUntil: number;
}

/** One incarnation of a job, as its shards and its leader on this instance see it. */
export interface LiveJob {
  readonly name: string;
  readonly host: JobHost;
  readonly code: JobCode;
  readonly handler: RunHandler;
  readonly pool?: Pool;
  readonly memory: JobMemory;
  /** The newest plan that has been read. */
  readonly stored: StoredPlan;
  /** False while a change to the plan is announced but not read. Nothing is decided then. */
  readonly planIsFresh: boolean;
  readonly queue: Watched<Queue>;
  /** Whether this incarnation is over, or its session is. */
  readonly gone: boolean;
  /** Whether this instance is stopping, or an operator has drained it. */
  readonly draining: boolean;
  /** Resolves once the plan reflects every change before the last reply. False when the job is gone. */
  catchUp(): Promise<boolean>;
  /** Whether this instance should start work on this shard. */
  owns(item: number): boolean;
  /** Told of a run that is still going at a sweep, so a short run costs nothing. */
  runLasts(item: number, since: number): void;
  report(kind: ProblemKind, message: string, item?: number): void;
}
