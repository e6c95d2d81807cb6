import type { ReactNode } from 'react';
import { path } from '../api/client.js';
import { useLive } from '../api/hooks.js';
import type { Instance } from '../api/types.js';
import { Action } from '../parts/action.js';
import { Card, Disclosure, Facts, Heading } from '../parts/card.js';
import { JobLink, Time } from '../parts/labels.js';
import { Loaded } from '../parts/loaded.js';
import { Notice } from '../parts/notice.js';
import { PagedTable } from '../parts/table.js';
import { useText } from '../shell/preferences.js';
import { formatDuration, formatItems } from '../text/format.js';

function Jobs({ instance: { id, shards, stoppedJobs } }: { instance: Instance }): ReactNode {
  const text = useText();
  const stopped = new Set(stoppedJobs);
  const toggle = (job: string): ReactNode => (
    <Action
      look="small"
      label={stopped.has(job) ? text.resume : text.shutDownHere}
      change={{ route: path`instances/${id}/${stopped.has(job) ? 'resume' : 'pause'}`, body: { job } }}
    />
  );
  return (
    <PagedTable
      rows={[...new Set([...stopped, ...Object.keys(shards)])].sort()}
      rowKey={String}
      empty={text.nothingYet}
      columns={[
        [text.job, (job) => <JobLink name={job} />],
        [text.shards, (job) => (stopped.has(job) ? text.stoppedHere : formatItems(shards[job] ?? [])), 'wide'],
        [text.actions, toggle, 'end'],
      ]}
    />
  );
}

function InstanceCard({ instance }: { instance: Instance }): ReactNode {
  const text = useText();
  const { id, usage, paused, skewed } = instance;
  const owned = Object.values(instance.shards).filter((items) => items.length > 0);
  const title = (
    <>
      <code>{id}</code>
      <span className={`badge ${skewed ? 'bad' : paused ? 'warn' : 'good'}`}>
        {skewed ? text.skewed : paused ? text.drained : text.working}
      </span>
      {Object.entries(instance.labels).map((label) => (
        <span key={label[0]} className="tag">
          {label.join('=')}
        </span>
      ))}
    </>
  );
  const action = paused ? (
    <Action label={text.resume} change={{ route: path`instances/${id}/resume` }} />
  ) : (
    <Action label={text.drain} change={{ route: path`instances/${id}/pause` }} confirm={text.drainHelp(id)} />
  );
  return (
    <Card title={title} aside={action}>
      <Facts
        facts={[
          [text.host, instance.host],
          [text.version, instance.version],
          [text.zone, instance.zone],
          [text.weight, instance.weight],
          [text.started, <Time at={instance.startedAt} />],
          ['CPU', usage && `${Math.round(usage.cpuPercent)}%`],
          [text.memory, usage && `${Math.round(usage.memoryBytes / 2 ** 20)} MB`],
          [text.eventLoopDelay, usage && formatDuration(usage.eventLoopDelayMilliseconds, text)],
        ]}
      />
      <Disclosure summary={text.shardsInJobs(owned.flat().length, owned.length)}>
        <Jobs instance={instance} />
      </Disclosure>
    </Card>
  );
}

export function InstancesPage(): ReactNode {
  const text = useText();
  return (
    <>
      <Heading title={text.views.instances} />
      <Loaded result={useLive<Instance[]>('instances')}>
        {(instances) =>
          instances.length === 0 ? (
            <Notice tone="warn">{text.noInstances}</Notice>
          ) : (
            instances.map((instance) => <InstanceCard key={instance.id} instance={instance} />)
          )
        }
      </Loaded>
    </>
  );
}
