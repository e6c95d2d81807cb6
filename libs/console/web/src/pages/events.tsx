import type { ReactNode } from 'react';
import { useLive } from '../api/hooks.js';
import type { EventPage } from '../api/types.js';
import { Card, Heading } from '../parts/card.js';
import { Filters, JobFilter, PeriodFilter, SelectFilter } from '../parts/filters.js';
import { InstanceId, JobLink, Time } from '../parts/labels.js';
import { Loaded } from '../parts/loaded.js';
import { NoHistory } from '../parts/notice.js';
import { CursorPager, Table } from '../parts/table.js';
import { usePlace } from '../shell/place.js';
import { useText } from '../shell/preferences.js';
import { useWorkspace } from '../shell/workspace.js';

const TONES: Record<string, string> = { problem: 'bad', 'failed-over': 'warn', left: 'warn', joined: 'good' };

function Events({ audit }: { audit: boolean }): ReactNode {
  const text = useText();
  const names: Record<string, string> = text.eventTypes;
  const { jobName, type = audit ? 'operation' : undefined, from, to, cursor } = usePlace().query;
  const result = useLive<EventPage>('events', { jobName, type, from, to, cursor }, { every: 3000 });
  return (
    <>
      <Filters>
        <JobFilter />
        {!audit && <SelectFilter name="type" label={text.type} options={Object.entries(names)} />}
        <PeriodFilter />
      </Filters>
      <Loaded result={result}>
        {({ rows, next }) => (
          <Card>
            <Table
              rows={rows}
              rowKey={(event) => event.id}
              columns={[
                [text.time, (event) => <Time at={event.time} />],
                audit
                  ? [text.actor, (event) => <strong>{event.actor}</strong>]
                  : [
                      text.type,
                      ({ type }) => <span className={`badge ${TONES[type] ?? 'plain'}`}>{names[type] ?? type}</span>,
                    ],
                [text.job, (event) => (event.jobName ? <JobLink name={event.jobName} /> : '–')],
                [text.details, (event) => <span className="value">{event.message}</span>, 'wide'],
                !audit && [text.instance, (event) => <InstanceId id={event.instanceId} />],
              ]}
            />
            <CursorPager next={next} />
          </Card>
        )}
      </Loaded>
    </>
  );
}

function Page({ view }: { view: 'events' | 'audit' }): ReactNode {
  return (
    <>
      <Heading title={useText().views[view]} />
      {useWorkspace().hasHistory ? <Events audit={view === 'audit'} /> : <NoHistory />}
    </>
  );
}

export const EventsPage = (): ReactNode => <Page view="events" />;
export const AuditPage = (): ReactNode => <Page view="audit" />;
