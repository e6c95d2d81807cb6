import type { ReactNode } from 'react';
import type { JobSummary } from '../../api/types.js';
import { useText } from '../../shell/preferences.js';

export function JobTags({ job }: { job: JobSummary }): ReactNode {
  const text = useText();
  return (
    <>
      {job.runtime === 'java' && <span className="tag warn">Java</span>}
      {/* A class's name seldom adds to the job's. A type's, such as SCRIPT, does. */}
      {/^[A-Z_]+$/.test(job.typeName) && <span className="tag">{job.typeName}</span>}
      {job.handler && <span className="tag">@{job.handler}</span>}
      {job.paused && job.status !== 'paused' && <span className="tag">{text.status.paused}</span>}
    </>
  );
}
