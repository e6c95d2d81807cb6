import { formatTime } from '../../../../libs/console/src/format/time.js';
import type {
  BackfillOptions,
  JobOperations,
  TriggerHandle,
  TriggerOptions,
} from '../../../../libs/elasticjob/src/operations/job-operations.js';
import type { ShardOutcome } from '../../../../libs/elasticjob/src/shard/outcome.js';
import { systemClock } from '../../../../libs/elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../../../libs/elasticjob/src/support/errors.js';
import { settlesWithin } from '../../../../libs/elasticjob/src/support/waiting.js';
import type { GlobalOptions } from '../arguments.js';
import { withOperations } from '../connect.js';
import { EXIT } from '../exit-codes.js';
import { print, remark } from '../output/print.js';
import { Progress } from '../output/progress.js';
import { runTable } from '../output/tables.js';

type FiringOptions = GlobalOptions & Omit<TriggerOptions, 'scheduledTime'> & { wait?: boolean; timeout?: number };

const PROGRESS_MILLISECONDS = 500;

const describeTrigger = ({ id, scheduledTime }: TriggerHandle): object => ({
  id,
  scheduledTime: Number(scheduledTime),
});

async function describeProgress(
  operations: JobOperations,
  name: string,
  id: string,
  items?: number[],
): Promise<string> {
  const [job, { outcomes }] = await Promise.all([operations.get(name), operations.outcomes(name, id)]);
  if (job.instanceCount === 0) return 'waiting for an instance';
  const running = job.shards.filter(({ run }) => run?.firingId === id);
  const reports = running.flatMap(({ item, run }) =>
    run?.progress ? [`shard ${item} at ${run.progress.done}/${run.progress.total}`] : [],
  );
  const done = `${outcomes.length} of ${items?.length ?? job.shardingTotalCount} shards done`;
  return [done, `${running.length} running`, ...reports.slice(0, 3)].join(', ');
}

/** Waits for each trigger in turn, showing progress, and prints `summary` with every outcome. */
async function awaitOutcomes(
  operations: JobOperations,
  { job, triggers, summary }: { job: string; triggers: TriggerHandle[]; summary: object },
  options: FiringOptions,
): Promise<number> {
  const signal = options.timeout ? AbortSignal.timeout(options.timeout * 1000) : undefined;
  const progress = new Progress();
  const outcomes: ShardOutcome[] = [];
  let complete = true;
  for (const [index, trigger] of triggers.entries()) {
    const position = triggers.length > 1 ? `Firing ${index + 1} of ${triggers.length}` : `Request ${trigger.id}`;
    const result = trigger.result({ signal });
    while (!(await settlesWithin(systemClock, PROGRESS_MILLISECONDS, result))) {
      progress.show(`${position}: ${await describeProgress(operations, job, trigger.id, options.items)}`);
    }
    progress.clear();
    try {
      outcomes.push(...(await result));
    } catch (error) {
      if (!signal?.aborted) throw error;
      outcomes.push(...(await operations.outcomes(job, trigger.id)).outcomes);
      remark(
        `Stopped waiting after ${options.timeout} s. Request ${trigger.id} goes on; "cancel --request" withdraws it.`,
      );
      complete = false;
      break;
    }
  }
  print(options, { ...summary, complete, outcomes }, () => runTable(outcomes));
  if (!complete) return EXIT.timedOut;
  return outcomes.every(({ status }) => status === 'succeeded') ? EXIT.done : EXIT.failed;
}

export function trigger(options: FiringOptions & TriggerOptions, job: string): Promise<number | void> {
  const { parameter, items, scheduledTime, idempotencyKey } = options;
  return withOperations(options, { history: true }, async (operations) => {
    // Known before the trigger is sent, so that the refusal changes nothing.
    const cannotWait = options.wait && (await operations.get(job)).unsupported.outcomes;
    if (cannotWait) throw new ElasticJobError('UNSUPPORTED', `Cannot wait for "${job}". ${cannotWait}`);
    const handle = await operations.trigger(job, { parameter, items, scheduledTime, idempotencyKey });
    const summary = describeTrigger(handle);
    if (options.wait) return awaitOutcomes(operations, { job, triggers: [handle], summary }, options);
    print(options, summary, () => `Triggered ${job} as request ${handle.id}.`);
  });
}

export function backfill(options: FiringOptions & BackfillOptions, job: string): Promise<number | void> {
  const { parameter, items, idempotencyKey, from, to, dryRun } = options;
  return withOperations(options, { history: !dryRun }, async (operations) => {
    const { fireTimes, triggers } = await operations.backfill(job, {
      parameter,
      items,
      idempotencyKey,
      from,
      to,
      dryRun,
    });
    const summary = { fireTimes: fireTimes.map(Number), triggers: triggers.map(describeTrigger) };
    if (options.wait && triggers.length > 0) return awaitOutcomes(operations, { job, triggers, summary }, options);
    const { timeZone } = await operations.get(job);
    const total = `${dryRun ? 'Would queue' : 'Queued'} ${fireTimes.length} firing(s) of ${job}.`;
    print(options, summary, () => [...summary.fireTimes.map((time) => formatTime(time, timeZone)), total].join('\n'));
  });
}
