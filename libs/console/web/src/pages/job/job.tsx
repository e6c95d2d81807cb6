import type { ReactNode } from 'react';
import { path } from '../../api/client.js';
import { useLive } from '../../api/hooks.js';
import type { Job } from '../../api/types.js';
import { Heading } from '../../parts/card.js';
import { StatusBadge } from '../../parts/labels.js';
import { Loaded } from '../../parts/loaded.js';
import { Notice } from '../../parts/notice.js';
import { Runs } from '../../parts/runs.js';
import { href } from '../../shell/place.js';
import { useText } from '../../shell/preferences.js';
import { Dependencies } from './dependencies.js';
import { describeTrouble } from './describe-trouble.js';
import { JobActions } from './job-actions.js';
import { JobTags } from './job-tags.js';
import { SettingsTab } from './settings.js';
import { ShardsTab } from './shards.js';

const TABS = {
  shards: ShardsTab,
  runs: ({ job }: { job: Job }) => <Runs job={job.name} />,
  dependencies: Dependencies,
  settings: SettingsTab,
};
type Tab = keyof typeof TABS;

function JobView({ job, tab }: { job: Job; tab: Tab }): ReactNode {
  const text = useText();
  const trouble = describeTrouble(job, text);
  const Content = TABS[tab];
  const title = (
    <>
      {job.name} <StatusBadge status={job.status} /> <JobTags job={job} />
    </>
  );
  return (
    <>
      <Heading title={title}>
        <JobActions job={job} />
      </Heading>
      {job.description && <p className="muted message">{job.description}</p>}
      {trouble && <Notice tone="warn">{trouble}</Notice>}
      {job.runtime === 'java' && <Notice tone="info">{text.javaJob}</Notice>}
      {job.layoutChanging && <Notice tone="info">{text.layoutChanging}</Notice>}
      <nav className="tabs">
        {(Object.keys(TABS) as Tab[]).map((each) => (
          <a key={each} href={href(path`jobs/${job.name}/${each}`)} aria-current={each === tab ? 'page' : undefined}>
            {text.tabs[each]}
            {each === 'settings' && (job.edited.length > 0 || job.waitingDeclaration) && <i className="warn" />}
          </a>
        ))}
      </nav>
      <Content job={job} />
    </>
  );
}

export function JobPage({ name, tab = '' }: { name: string; tab?: string }): ReactNode {
  const result = useLive<Job>(path`jobs/${name}`, {}, { every: 1000 });
  return (
    <>
      {!result.data && <Heading title={name} />}
      <Loaded result={result}>
        {(job) => <JobView job={job} tab={Object.hasOwn(TABS, tab) ? (tab as Tab) : 'shards'} />}
      </Loaded>
    </>
  );
}
