import type { JobSummary } from '../../api/types.js';
import type { Text } from '../../text/english.js';
import { formatTime } from '../../text/format.js';

export function describeTrouble(job: JobSummary, text: Text): string | undefined {
  if (job.status === 'unreadable') return job.problem;
  if (job.overdueSince !== undefined) return text.overdueSince(formatTime(job.overdueSince));
  if (job.status === 'no-instances') return text.noInstanceHelp;
  return job.failingShards > 0 ? text.failingShards(job.failingShards, job.shardingTotalCount) : undefined;
}
