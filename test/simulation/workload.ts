import {
  AbstractDistributeOnceElasticJobListener,
  type ShardingContexts,
} from '../../libs/elasticjob/src/listener/job-listener.js';
import { type JobOptions, resolveJob } from '../../libs/elasticjob/src/config/job-options.js';
import type { JobSettings } from '../../libs/elasticjob/src/config/job-settings.js';
import type { ShardingContext } from '../../libs/elasticjob/src/execution/sharding-context.js';
import type { JobDefinition } from '../../libs/elasticjob/src/runtime/job-definition.js';
import type { Clock } from '../../libs/elasticjob/src/support/clock.js';
import type { HandlerRun } from '../checker/evidence.js';
import type { Machine } from './machine.js';
import type { Dice } from './random.js';

export interface SimulatedJob {
  readonly name: string;
  readonly settings: JobSettings;
  /** The longest that a run takes. */
  readonly duration: number;
  readonly failureRate: number;
  readonly hooked: boolean;
}

export interface HookCall {
  readonly kind: 'before' | 'after';
  readonly jobName: string;
  readonly firing: string;
  readonly time: number;
  readonly outcomes: number;
  readonly items: number;
}

/** What user code wrote, by the true clock. */
export interface Diary {
  /** Once set, handlers are quick and heed their signal, so that even one instance catches up and stops cleanly. */
  peaceful?: boolean;
  readonly runs: HandlerRun[];
  readonly hooks: HookCall[];
  /** Checkpoints that a later attempt should have seen and did not. */
  readonly lostCheckpoints: string[];
  readonly checkpoints: Map<string, number>;
}

export const everySeconds = (seconds: number) => `0/${seconds} * * * * ?`;

export function layoutOptions(total: number, label: string) {
  return { shardingTotalCount: total, shardingItemParameters: Array.from({ length: total }, () => label) };
}

/** In a calm run every job is quick and sound, so that anything but success is a fault. */
export function inventJobs(dice: Dice, calm: boolean): SimulatedJob[] {
  const job = (name: string, options: JobOptions, hooked = false): SimulatedJob => ({
    name,
    hooked,
    duration: calm ? 100 : dice.pick([0, 50, 400, 2500]),
    failureRate: calm ? 0 : dice.pick([0, 0, 0.2]),
    settings: resolveJob(name, {
      timeZone: 'UTC',
      ...layoutOptions(dice.between(1, 4), 'first'),
      strategy: dice.pick([undefined, undefined, 'BALANCED', 'CONSISTENT_HASH', 'SINGLE_SHARDING_BALANCE']),
      misfire: dice.pick([true, false, 'all', 'replace'] as const),
      layoutChangeTimeoutMilliseconds: dice.pick([1000, 30_000]),
      ...options,
    }).settings,
  });
  const recovery = (): JobOptions =>
    dice.pick([
      { failover: true },
      { resumable: !calm },
      { retry: { attempts: 3, backoffMilliseconds: 100 }, timeoutMilliseconds: 2000 },
    ]);
  const cron = () => everySeconds(dice.pick([1, 1, 2, 3]));
  return [
    job('plain', { cron: cron(), jitterMilliseconds: dice.pick([0, 0, 700]) }),
    job('sturdy', { cron: cron(), ...recovery() }),
    ...(dice.chance(0.5)
      ? [
          job('parent', { cron: everySeconds(3), ...(dice.chance(0.5) ? recovery() : {}) }, true),
          job('child', { dependsOn: ['parent'] }),
        ]
      : []),
  ];
}

export function mayRestart({ settings }: SimulatedJob): boolean {
  return settings.failover || settings.retry.attempts > 1;
}

/** A trigger names itself by its parameter. */
function firingOf({ jobParameter, scheduledTime }: { jobParameter: string; scheduledTime: Date }): string {
  return jobParameter || `at-${scheduledTime.getTime()}`;
}

export function defineJob(
  job: SimulatedJob,
  machine: Machine,
  trueClock: Clock,
  dice: Dice,
  diary: Diary,
): JobDefinition {
  const pause = (milliseconds: number, signal?: AbortSignal) =>
    new Promise<void>((resolve) => {
      const cancel = machine.after(milliseconds, resolve);
      signal?.addEventListener('abort', () => (cancel(), resolve()));
    });

  const work = async (context: ShardingContext, run: HandlerRun) => {
    // Now and then a run outlasts a session.
    const longest = job.failureRate > 0 && dice.chance(0.1) ? 7000 : job.duration;
    const duration = dice.between(0, diary.peaceful ? Math.min(longest, 100) : longest);
    if (job.settings.resumable) {
      const slot = `${job.name}/${run.firing}/${run.item}`;
      const step = (context.checkpoint as number | undefined) ?? 0;
      if (step < (diary.checkpoints.get(slot) ?? 0)) diary.lostCheckpoints.push(slot);
      await context.saveCheckpoint(step + 1);
      diary.checkpoints.set(slot, Math.max(step + 1, diary.checkpoints.get(slot) ?? 0));
    }
    const signal = diary.peaceful || dice.chance(0.8) ? context.signal : undefined;
    if (duration > 0 && !signal?.aborted) await pause(duration, signal);
    if (dice.chance(job.failureRate)) throw new Error('planned failure');
  };

  const run = async (context: ShardingContext) => {
    const entry: HandlerRun = {
      jobName: job.name,
      firing: firingOf(context),
      item: context.shardingItem,
      total: context.shardingTotalCount,
      layout: context.shardingParameter,
      attempt: context.attempt,
      token: context.fencingToken,
      instanceId: context.taskId.split('@-@').slice(-2).join('@-@'),
      startedAt: trueClock.now(),
    };
    diary.runs.push(entry);
    try {
      await work(context, entry);
    } finally {
      entry.endedAt = trueClock.now();
      entry.returned = true;
    }
  };

  const note = (kind: HookCall['kind'], contexts: ShardingContexts) => {
    const items = Object.keys(contexts.shardingItemParameters).length;
    diary.hooks.push({
      kind,
      jobName: job.name,
      firing: firingOf(contexts),
      time: trueClock.now(),
      outcomes: contexts.outcomes.length,
      items,
    });
    return pause(dice.between(0, 60));
  };
  class Hooks extends AbstractDistributeOnceElasticJobListener {
    doBeforeJobExecutedAtLastStarted = (contexts: ShardingContexts) => note('before', contexts);
    doAfterJobExecutedAtLastCompleted = (contexts: ShardingContexts) => note('after', contexts);
  }
  return {
    name: job.name,
    typeName: job.name,
    settings: job.settings,
    run,
    onceListeners: job.hooked ? [new Hooks()] : [],
  };
}
