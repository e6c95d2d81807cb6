import type { ReactNode } from 'react';
import { useLive } from '../../api/hooks.js';
import type { Overview } from '../../api/types.js';
import { Card, Heading } from '../../parts/card.js';
import { AsOf, InstanceId, JobLink, StatusBadge } from '../../parts/labels.js';
import { Loaded } from '../../parts/loaded.js';
import { NoHistory, Notice } from '../../parts/notice.js';
import { href } from '../../shell/place.js';
import { useText } from '../../shell/preferences.js';
import { useWorkspace } from '../../shell/workspace.js';
import { describeTrouble } from '../job/describe-trouble.js';
import { Trends } from './trends.js';

const sum = (numbers: (number | undefined)[]): number => numbers.reduce<number>((total, n = 0) => total + n, 0);

function Health({ overview }: { overview: Overview }): ReactNode {
  const text = useText();
  const { counts, unhealthy, troubledInstances } = overview;
  const total = sum(Object.values(counts));
  const troubled = total - sum([counts.ok, counts.running, counts.paused]);
  const allTroubled = href('jobs', { status: 'unhealthy' });
  const tiles: [string, number, string, boolean?][] = [
    [text.needsAttention, troubled, allTroubled, troubled > 0],
    [text.views.jobs, total, href('jobs')],
    [text.runningShards, overview.runningShards, href('history', { status: 'running' })],
    [text.status.paused, counts.paused ?? 0, href('jobs', { status: 'paused' })],
    [text.views.instances, overview.instanceCount, href('instances'), overview.instanceCount === 0],
  ];
  return (
    <>
      {troubled + troubledInstances.length === 0 ? (
        <Notice tone={total > 0 ? 'good' : 'warn'}>{total > 0 ? text.allHealthy : text.emptyNamespace}</Notice>
      ) : (
        <Card title={text.needsAttention}>
          <ul className="troubles">
            {unhealthy.map((job) => (
              <li key={job.name}>
                <StatusBadge status={job.status} /> <JobLink name={job.name} />
                <span className="muted">{describeTrouble(job, text)}</span>
              </li>
            ))}
            {troubled > unhealthy.length && (
              <li>
                <a href={allTroubled}>{text.more(troubled - unhealthy.length)}</a>
              </li>
            )}
            {troubledInstances.map(({ id, skewed }) => (
              <li key={id}>
                <span className={`badge ${skewed ? 'bad' : 'warn'}`}>{skewed ? text.skewed : text.drained}</span>
                <a href={href('instances')}>
                  <InstanceId id={id} />
                </a>
              </li>
            ))}
          </ul>
        </Card>
      )}
      <div className="tiles">
        {tiles.map(([label, value, link, alarming]) => (
          <a key={label} href={link} className={alarming ? 'card bad' : 'card'}>
            <span className="muted">{label}</span>
            <strong>{value.toLocaleString(text.locale)}</strong>
          </a>
        ))}
      </div>
    </>
  );
}

export function OverviewPage(): ReactNode {
  const result = useLive<Overview>('overview');
  return (
    <>
      <Heading title={useText().views.overview}>
        <AsOf time={result.data?.asOf} />
      </Heading>
      <Loaded result={result}>{(overview) => <Health overview={overview} />}</Loaded>
      {useWorkspace().hasHistory ? <Trends /> : <NoHistory />}
    </>
  );
}
