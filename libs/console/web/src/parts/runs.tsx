import type { ReactNode } from 'react';
import { useLive } from '../api/hooks.js';
import type { Run, RunPage } from '../api/types.js';
import { RunDialog } from '../dialogs/run-dialog.js';
import { usePlace } from '../shell/place.js';
import { useText } from '../shell/preferences.js';
import { useWorkspace } from '../shell/workspace.js';
import { formatDuration } from '../text/format.js';
import { Card } from './card.js';
import { Input } from './fields.js';
import { Filters, JobFilter, PeriodFilter, SelectFilter, useFilter } from './filters.js';
import { InstanceId, JobLink, StatusBadge, Time } from './labels.js';
import { Loaded } from './loaded.js';
import { NoHistory } from './notice.js';
import { CursorPager, Table } from './table.js';

const STATUSES = ['running', 'succeeded', 'failed', 'timed-out', 'lost', 'missed', 'skipped', 'cancelled'] as const;

/** The outcome, which opens the run. */
export function RunButton({ run }: { run: Run }): ReactNode {
  const { show } = useWorkspace();
  const why = run.error?.message ?? run.reason;
  return (
    <button className="run" onClick={() => show(<RunDialog run={run} />)}>
      <StatusBadge status={run.status} />
      {why && <span className="why">{why.slice(0, 200)}</span>}
    </button>
  );
}

/** The attempts of one job or of all, with their filters. */
export function Runs({ job }: { job?: string }): ReactNode {
  const text = useText();
  const { hasHistory } = useWorkspace();
  const { jobName = job, status, shardingItem, instanceId, firingId, from, to, cursor } = usePlace().query;
  const query = { jobName, status, shardingItem, instanceId, firingId, from, to, cursor };
  // Without a database, listing every job's runs reads the whole namespace.
  const result = useLive<RunPage>('runs', query, { every: hasHistory || jobName ? 3000 : 15_000 });
  const firingFilter = useFilter('firingId');
  return (
    <>
      {!hasHistory && <NoHistory />}
      <Filters>
        {!job && <JobFilter />}
        <SelectFilter name="status" label={text.state} options={STATUSES.map((each) => [each, text.status[each]])} />
        <Input label={text.shard} type="number" min={0} {...useFilter('shardingItem')} />
        <Input label={text.instance} {...useFilter('instanceId')} />
        {firingId && <Input label={text.firing} {...firingFilter} />}
        <PeriodFilter />
      </Filters>
      <Loaded result={result}>
        {({ rows, next }) => (
          <Card>
            <Table
              rows={rows}
              rowKey={(run) => run.id}
              columns={[
                !job && [text.job, (run) => <JobLink name={run.jobName} />],
                [text.scheduledFor, (run) => <Time at={run.scheduledTime} />],
                [text.shard, (run) => run.shardingItem, 'number'],
                [text.state, (run) => <RunButton run={run} />, 'outcome'],
                [text.source, (run) => text.sources[run.source] + (run.attempt > 1 ? ` #${run.attempt}` : '')],
                [text.lag, (run) => (run.attempt ? formatDuration(run.startedAt - run.dueAt, text) : '–'), 'number'],
                [
                  text.duration,
                  (run) => (run.attempt && run.finishedAt ? formatDuration(run.finishedAt - run.startedAt, text) : '–'),
                  'number',
                ],
                [text.instance, (run) => <InstanceId id={run.instanceId} />],
              ]}
            />
            <CursorPager next={next} />
          </Card>
        )}
      </Loaded>
    </>
  );
}
