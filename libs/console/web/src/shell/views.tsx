import { Activity, CalendarClock, History, LayoutDashboard, Server, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { AuditPage, EventsPage } from '../pages/events.js';
import { HistoryPage } from '../pages/history.js';
import { InstancesPage } from '../pages/instances.js';
import { JobPage } from '../pages/job/job.js';
import { JobsPage } from '../pages/jobs.js';
import { OverviewPage } from '../pages/overview/overview.js';

export const VIEWS = [
  { name: 'overview', Icon: LayoutDashboard, Page: OverviewPage },
  { name: 'jobs', Icon: CalendarClock, Page: JobsPage },
  { name: 'instances', Icon: Server, Page: InstancesPage },
  { name: 'history', Icon: History, Page: HistoryPage },
  { name: 'events', Icon: Activity, Page: EventsPage },
  { name: 'audit', Icon: ShieldCheck, Page: AuditPage },
] as const;

export const viewNamed = (name: string | undefined): (typeof VIEWS)[number] =>
  VIEWS.find((view) => view.name === name) ?? VIEWS[0];

export function View({ segments: [name, job, tab] }: { segments: string[] }): ReactNode {
  const { Page } = viewNamed(name);
  return name === 'jobs' && job ? <JobPage name={job} tab={tab} /> : <Page />;
}
