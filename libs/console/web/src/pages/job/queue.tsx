import type { ReactNode } from 'react';
import { path } from '../../api/client.js';
import { useLive } from '../../api/hooks.js';
import type { Job, QueuedRequest } from '../../api/types.js';
import { Action } from '../../parts/action.js';
import { Card } from '../../parts/card.js';
import { Time } from '../../parts/labels.js';
import { PagedTable } from '../../parts/table.js';
import { useText } from '../../shell/preferences.js';
import { formatItems } from '../../text/format.js';

export function Queue({ job }: { job: Job }): ReactNode {
  const text = useText();
  const requests = useLive<QueuedRequest[]>(
    path`jobs/${job.name}/requests`,
    {},
    { enabled: job.runtime === 'node' },
  ).data;
  if (!requests?.length) return null;
  const withdraw = ({ id }: QueuedRequest): ReactNode => (
    <Action
      look="small"
      label={text.withdraw}
      change={{ route: path`jobs/${job.name}/cancel`, body: { requestId: id } }}
    />
  );
  return (
    <Card title={text.queued}>
      <PagedTable
        rows={requests}
        rowKey={({ id }) => id}
        columns={[
          [text.scheduledFor, ({ scheduledTime }) => <Time at={scheduledTime} />],
          [text.actor, ({ actor, source }) => actor ?? text.sources[source]],
          [text.shards, ({ items }) => (items ? formatItems(items) : text.all)],
          [text.parameter, ({ parameter }) => <span className="line">{parameter ?? '–'}</span>, 'wide'],
          [text.actions, withdraw, 'end'],
        ]}
      />
    </Card>
  );
}
