import { type ReactNode, useState } from 'react';
import { path } from '../api/client.js';
import { useDryRun } from '../api/hooks.js';
import type { Job } from '../api/types.js';
import { TimeInput } from '../parts/fields.js';
import { FireTimes } from '../parts/fire-times.js';
import { Failure, Notice } from '../parts/notice.js';
import { useText } from '../shell/preferences.js';
import { FormDialog } from './dialog.js';
import { useFiringFields } from './firing-fields.js';

const LISTED = 6;

export function BackfillDialog({ job }: { job: Job }): ReactNode {
  const text = useText();
  const [from, setFrom] = useState('');
  const [to, setTo] = useState(() => String(Date.now()));
  const [fields, values] = useFiringFields(job.shardingTotalCount);
  const route = path`jobs/${job.name}/backfill`;
  const body = from && to && values ? { ...values, from, to } : undefined;
  const { data, error } = useDryRun<{ fireTimes: number[] }>('POST', route, body);
  const times = data?.fireTimes;
  return (
    <FormDialog
      title={text.backfillJob(job.name)}
      submit={text.backfill}
      done={text.triggered}
      change={times?.length ? { route, body } : undefined}
    >
      <div className="pair">
        <TimeInput label={text.from} value={from} onChange={setFrom} required />
        <TimeInput label={text.to} value={to} onChange={setTo} required />
      </div>
      {fields}
      {error && <Failure error={error} />}
      {times && (
        <Notice tone="info" title={text.firings(times.length)}>
          <FireTimes times={times.slice(0, LISTED)} zone={job.timeZone} />
          {times.length > LISTED && text.more(times.length - LISTED)}
        </Notice>
      )}
    </FormDialog>
  );
}
