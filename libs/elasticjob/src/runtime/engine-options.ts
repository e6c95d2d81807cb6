import type { JobOptions } from '../config/job-options.js';
import type { RunHandler } from '../execution/job-handler.js';
import type { HistoryReader } from '../history/history.js';
import type { EventBus } from '../listener/event-bus.js';
import type { Registry } from '../registry/registry.js';
import type { OutcomeJournal } from '../shard/outcome.js';
import type { Clock } from '../support/clock.js';
import type { Logger } from '../support/logger.js';
import type { InstanceSettings } from './job-definition.js';

export interface EngineOptions {
  readonly registry: Registry;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly events: EventBus;
  /** From 0 up to 1. All ids and jitter come from here, so that a seed replays. */
  readonly random: () => number;
  readonly instance: InstanceSettings;
  readonly environment?: string;
  /** The module's `defaults`, for the jobs that this instance makes at run time. */
  readonly jobDefaults?: JobOptions;
  /** False: jobs run here only when triggered. */
  readonly schedule: boolean;
  readonly shutdownGraceMilliseconds: number;
  readonly journal?: OutcomeJournal;
  readonly historyReader?: HistoryReader;
  /** Wraps every handler, for tracing. */
  readonly aroundRun?: (run: RunHandler) => RunHandler;
  /** The name of the job that a class declares. */
  readonly nameOfClass?: (jobClass: object) => string | undefined;
}
