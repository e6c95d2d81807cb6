import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../api/hooks.js';
import type { JobPage } from '../api/types.js';
import { CreateDialog } from '../dialogs/job-dialogs.js';
import { Action } from '../parts/action.js';
import { Card, Heading } from '../parts/card.js';
import { Input, Select } from '../parts/fields.js';
import { Filters, SelectFilter, useFilter } from '../parts/filters.js';
import { AsOf, JobLink, StatusBadge, Time } from '../parts/labels.js';
import { Loaded } from '../parts/loaded.js';
import { PAGE_SIZE, Pager, Table } from '../parts/table.js';
import { refine, usePlace } from '../shell/place.js';
import { useText } from '../shell/preferences.js';
import { scheduleInWords } from '../text/schedule-words.js';
import { JobTags } from './job/job-tags.js';

const STATUSES = ['overdue', 'no-instances', 'failing', 'unreadable', 'paused', 'running', 'ok'] as const;

export function JobsPage(): ReactNode {
  const text = useText();
  const { search, status, runtime, sort, offset } = usePlace().query;
  const result = useLive<JobPage>('jobs', { search, status, runtime, sort, offset, limit: PAGE_SIZE });
  return (
    <>
      <Heading title={text.views.jobs}>
        <AsOf time={result.data?.asOf} />
        <Action look="primary" icon={<Plus />} label={text.newJob} dialog={<CreateDialog />} />
      </Heading>
      <Filters>
        <Input label={text.searchJobs} type="search" {...useFilter('search')} />
        <SelectFilter
          name="status"
          label={text.state}
          options={[['unhealthy', text.needsAttention], ...STATUSES.map((each) => [each, text.status[each]])]}
        />
        <SelectFilter
          name="runtime"
          label={text.runtime}
          options={[
            ['node', 'Node.js'],
            ['java', 'Java'],
          ]}
        />
        <Select
          label={text.sortBy}
          options={[
            ['', text.state],
            ['name', text.name],
            ['next', text.nextFiring],
          ]}
          {...useFilter('sort')}
        />
      </Filters>
      <Loaded result={result}>
        {({ jobs, total }) => (
          <Card>
            <Table
              rows={jobs}
              rowKey={(job) => job.name}
              columns={[
                [
                  text.job,
                  (job) => (
                    <>
                      <JobLink name={job.name} /> <JobTags job={job} />
                      <small className="clamp">{job.description}</small>
                    </>
                  ),
                  'wide',
                ],
                [text.state, (job) => <StatusBadge status={job.status} />],
                [
                  text.schedule,
                  (job) => (
                    <>
                      <span className="message">{scheduleInWords(job, text)}</span>
                      {job.cron && (
                        <small className="clamp">
                          <code>{job.cron}</code> {job.timeZone}
                        </small>
                      )}
                    </>
                  ),
                  'wide',
                ],
                [text.shards, (job) => job.shardingTotalCount, 'number'],
                [text.views.instances, (job) => job.instanceCount, 'number'],
                [text.lastFinished, (job) => <Time at={job.lastFinishedAt} />],
                [text.nextFiring, (job) => <Time at={job.nextFireTime} />],
              ]}
            />
            <Pager offset={Number(offset ?? 0)} total={total} onChange={(next) => refine({ offset: next })} />
          </Card>
        )}
      </Loaded>
    </>
  );
}
