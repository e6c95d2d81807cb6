import { formatTime } from '../../../../libs/console/src/format/time.js';
import { nextFireTimes } from '../../../../libs/elasticjob/src/schedule/next-fire-times.js';
import type { GlobalOptions } from '../arguments.js';
import { print, remark } from '../output/print.js';

type NextOptions = GlobalOptions & { timeZone?: string; from?: Date; count: number };

interface Upcoming {
  readonly cron?: string;
  readonly timeZone: string;
  readonly times: number[];
}

function ofCron(cron: string, { from, count, timeZone }: NextOptions): Upcoming {
  timeZone ??= Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { cron, timeZone, times: nextFireTimes(cron, { timeZone, from, count }).map(Number) };
}

async function ofJob(name: string, options: NextOptions): Promise<Upcoming> {
  const { withOperations } = await import('../connect.js');
  const { upcoming } = await import('../../../../libs/console/src/clusters/upcoming.js');
  const job = await withOperations(options, { history: false }, (operations) => operations.get(name));
  if (job.paused) remark(`${name} is paused.`);
  const times = upcoming(job, options.from?.getTime() ?? Date.now(), options.count);
  return { cron: job.cron, timeZone: job.timeZone, times };
}

/** A job's name may have spaces too, but does not start as a cron's seconds or minutes do. */
const looksLikeCron = (text: string): boolean => /^\s*([\d*?][\d*,/-]*(\s|$)|@)/.test(text) && !/^\d+$/.test(text);

export async function next(options: NextOptions, cronOrJob: string): Promise<void> {
  const isCron = looksLikeCron(cronOrJob) || options.timeZone !== undefined;
  const { cron, timeZone, times } = isCron ? ofCron(cronOrJob, options) : await ofJob(cronOrJob, options);
  if (cron && !options.json) {
    const { cronInWords } = await import('../../../../libs/console/src/format/cron-words.js');
    remark(`${cronInWords(cron)} (${timeZone})`);
  }
  const exact = times.map((time) => new Date(time).toISOString());
  print(
    options,
    exact,
    () => times.map((time) => formatTime(time, timeZone)).join('\n') || 'No coming fire time is known.',
  );
}
