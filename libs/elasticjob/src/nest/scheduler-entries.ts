import type { Engine } from '../runtime/engine.js';
import type { JobDefinition } from '../runtime/job-definition.js';
import type { Providers } from './providers.js';

/** The part of `SchedulerRegistry` that is used here. */
interface SchedulerRegistry {
  addCronJob(name: string, job: SchedulerEntry): void;
}

/** What `SchedulerRegistry.getCronJob()` gives for a job. `stop` and `start` affect this process only. */
class SchedulerEntry {
  isActive = true;

  constructor(
    readonly name: string,
    readonly cronTime: { source?: string; timeZone?: string },
    private readonly engine: Engine,
    readonly fireOnTick: () => Promise<unknown>,
  ) {}

  stop(): void {
    this.isActive = false;
    this.engine.setLocallyStopped(this.name, true);
  }

  start(): void {
    this.isActive = true;
    this.engine.setLocallyStopped(this.name, false);
  }

  /** The `cron` package returns a Luxon value here, which callers mostly turn into a `Date`. */
  nextDate(): (Date & { toJSDate(): Date; toISO(): string; toMillis(): number }) | undefined {
    const time = this.engine.nextFireTime(this.name);
    if (time === undefined) return undefined;
    const date = new Date(time);
    return Object.assign(date, {
      toJSDate: () => new Date(time),
      toISO: () => date.toISOString(),
      toMillis: () => time,
    });
  }
}

/** Lists the jobs in the application's `SchedulerRegistry`, if it has one. */
export function listInScheduler(
  providers: Providers,
  jobs: readonly JobDefinition[],
  engine: Engine,
  trigger: (jobName: string) => Promise<unknown>,
): void {
  // Found by name, because the package is optional and may be loaded in another module format than this one.
  const registry = providers.named('SchedulerRegistry').find(({ shape }) => 'addCronJob' in shape)?.singleton as
    SchedulerRegistry | undefined;
  if (!registry) return;
  for (const { name, settings } of jobs) {
    const cronTime = { source: settings.cron, timeZone: settings.timeZone };
    registry.addCronJob(name, new SchedulerEntry(name, cronTime, engine, () => trigger(name)));
  }
}
