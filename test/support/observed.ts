// Stands in for an engine, so that history, alerts and metrics can be fed any sequence of events.
import type { ObservedEngine, ObservedInstance } from '../../libs/elasticjob/src/history/observed-instance.js';
import { EventBus } from '../../libs/elasticjob/src/listener/event-bus.js';
import type { JobSummary } from '../../libs/elasticjob/src/operations/views.js';
import type { Session } from '../../libs/elasticjob/src/registry/registry.js';
import type { RunInfo, ShardOutcome } from '../../libs/elasticjob/src/shard/outcome.js';
import type { Clock } from '../../libs/elasticjob/src/support/clock.js';

export class FakeInstance implements ObservedInstance {
  readonly lines: string[] = [];
  readonly logger = {
    debug: (): void => undefined,
    log: (line: string): void => void this.lines.push(`log ${line}`),
    warn: (line: string): void => void this.lines.push(`warn ${line}`),
    error: (line: string): void => void this.lines.push(`error ${line}`),
  };
  readonly events: EventBus;
  status: ReturnType<ObservedEngine['status']> = { registry: 'connected', oldest: false, ownedShards: new Map() };
  jobs: Partial<JobSummary>[] = [];
  listings = 0;
  session?: Session;

  constructor(
    readonly clock: Clock,
    readonly namespace: string = 'shop',
  ) {
    this.events = new EventBus(clock, this.logger);
    this.events.instanceId = '10.0.0.1@-@7-1';
  }

  readonly engine = (): ObservedEngine => ({
    status: () => this.status,
    session: () => (this.session ? Promise.resolve(this.session) : Promise.reject(new Error('No registry'))),
    operations: {
      list: () => {
        this.listings++;
        if (this.status.registry !== 'connected') return Promise.reject(new Error('No registry'));
        return Promise.resolve(this.jobs as JobSummary[]);
      },
    },
  });

  /** Reports a run from start to outcome. */
  run(fields: Partial<ShardOutcome> = {}, log?: string): ShardOutcome {
    const outcome = outcomeOf({ startedAt: this.clock.now(), ...fields });
    if (outcome.attempt > 0) this.events.emit({ type: 'run-started', run: startOf(outcome) });
    this.events.emit({ type: 'run-finished', outcome, log });
    return outcome;
  }
}

export function outcomeOf(fields: Partial<ShardOutcome> = {}): ShardOutcome {
  const { startedAt = Date.now() } = fields;
  return {
    ...{ id: crypto.randomUUID(), jobName: 'sync', firingId: 'f1', shardingItem: 0, shardingTotalCount: 4 },
    ...{ scheduledTime: startedAt - 5, dueAt: startedAt - 5, startedAt, finishedAt: startedAt + 20 },
    ...{ source: 'NORMAL_TRIGGER', attempt: 1, fencingToken: startedAt, instanceId: '10.0.0.1@-@7-1' },
    ...{ status: 'succeeded', final: true },
    ...fields,
  };
}

export function startOf({ status, finishedAt, final, reason, error, through, count, ...run }: ShardOutcome): RunInfo {
  return run;
}
