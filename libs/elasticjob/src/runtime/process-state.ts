import { OwnNode } from '../cluster/own-node.js';
import { Pulse } from '../cluster/pulse.js';
import type { Stamp } from '../cluster/stamp.js';
import { Capacity } from '../execution/capacity.js';
import { LocalRuns } from '../execution/local-runs.js';
import type { EngineOptions } from './engine-options.js';
import type { Workload } from './job-definition.js';
import { LocalJobs } from './local-jobs.js';

/** What a worker keeps from one session to the next. */
export class ProcessState {
  readonly jobs: LocalJobs;
  readonly runs: LocalRuns;
  readonly capacity: Capacity;
  readonly ownNode: OwnNode;
  readonly pulse = new Pulse();
  /** As this process last saw it. */
  stamp?: Stamp;
  /** Cluster time less server time, as last agreed. */
  clockOffset = 0;
  /** The last time at which the registry may still have taken this process's claims. */
  activeUntil = 0;

  constructor(
    readonly options: EngineOptions,
    workload: Workload,
    /** Jobs that the application itself has stopped, through `SchedulerRegistry`. */
    readonly stoppedLocally: ReadonlySet<string>,
  ) {
    const { clock, instance, schedule, aroundRun } = options;
    this.jobs = new LocalJobs(workload, aroundRun);
    this.runs = new LocalRuns(clock);
    this.capacity = new Capacity(clock, instance.maxConcurrentShards);
    this.ownNode = new OwnNode(instance, {
      handlers: workload.handlers.map(({ name }) => name),
      schedule,
      startedAt: clock.now(),
    });
  }
}
