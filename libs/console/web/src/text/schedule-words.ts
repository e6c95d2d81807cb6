import 'cronstrue/locales/zh_CN';
import { cronInWords } from '../../../src/format/cron-words.js';
import type { JobSummary } from '../api/types.js';
import type { Text } from './english.js';
import { formatDuration } from './format.js';

type Scheduled = Pick<JobSummary, 'cron' | 'fixedRateMilliseconds' | 'fixedDelayMilliseconds' | 'dependsOn'>;

export function scheduleInWords(job: Scheduled, text: Text): string {
  if (job.fixedRateMilliseconds) return text.every(formatDuration(job.fixedRateMilliseconds, text));
  if (job.fixedDelayMilliseconds) return text.afterEachRun(formatDuration(job.fixedDelayMilliseconds, text));
  if (!job.cron) return job.dependsOn.length > 0 ? text.afterJobs(job.dependsOn.join(', ')) : text.onlyWhenTriggered;
  return cronInWords(job.cron, text.cronLocale);
}
