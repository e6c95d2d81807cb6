import { formatItems } from '../../../../libs/console/src/format/items.js';
import { ElasticJobError } from '../../../../libs/elasticjob/src/support/errors.js';
import type { GlobalOptions } from '../arguments.js';
import { withOperations } from '../connect.js';
import { print } from '../output/print.js';

type PauseOptions = GlobalOptions & { items?: number[]; instance?: string };

function setPaused(action: 'pause' | 'resume', options: PauseOptions, job: string | undefined): Promise<void> {
  const { items, instance } = options;
  if (job === undefined && instance === undefined) {
    throw new ElasticJobError('INVALID_ARGUMENT', `Name the job to ${action}, or give --instance.`);
  }
  return withOperations(options, { history: true }, async (operations) => {
    if (instance === undefined) await operations[action](job!, { items });
    else await operations[`${action}Instance`](instance, { job });
    const paused = action === 'pause';
    const what = [items && `shards ${formatItems(items)} of`, job, job && instance && 'on', instance].filter(Boolean);
    print(options, { job, items, instance, paused }, () => `${paused ? 'Paused' : 'Resumed'} ${what.join(' ')}.`);
  });
}

export const pause = (options: PauseOptions, job?: string): Promise<void> => setPaused('pause', options, job);
export const resume = (options: PauseOptions, job?: string): Promise<void> => setPaused('resume', options, job);

export function cancel(options: GlobalOptions & { items?: number[]; request?: string }, job: string): Promise<void> {
  return withOperations(options, { history: true }, async (operations) => {
    const cancelled = await operations.cancel(job, { items: options.items, requestId: options.request });
    print(options, { cancelled }, () =>
      cancelled > 0 ? `Cancelled ${cancelled} slot(s) of ${job}.` : 'Nothing to cancel.',
    );
  });
}
