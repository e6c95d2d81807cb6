import type { ObservedInstance } from '../history/observed-instance.js';
import type { Alert, AlertKind } from './alert.js';
import { nodeName } from './incident-nodes.js';
import { type Incident, WHOLE_JOB } from './incident.js';

const HEADLINES: Readonly<Record<AlertKind, string>> = {
  failed: 'a run failed',
  'timed-out': 'a run timed out',
  lost: 'a run was lost',
  missed: 'a fire time was missed',
  'no-instances': 'no instance is left',
  'single-instance': 'only one instance is left',
  'not-firing': 'a fire time is overdue',
  unreadable: 'its stored state cannot be read',
  'registry-unreachable': 'ZooKeeper cannot be reached',
  overdue: 'a run is taking too long',
  'clock-skew': "an instance's clock is wrong",
  'strategy-failed': 'its sharding strategy failed',
  unplaceable: 'no instance suits its placement',
  'listener-failed': 'a listener failed',
  'dependency-refused': 'a dependent job was not started',
  'layout-postponed': 'a change of shards was postponed',
  repaired: 'a registry node was repaired',
  'newer-format': 'a newer release wrote to the registry',
  'coordination-failed': 'coordination failed',
  'history-dropped': 'history rows were dropped',
};

const LEADS: Readonly<Record<Alert['state'], string>> = { firing: '', reminder: 'Reminder: ', resolved: 'Resolved: ' };
const MOST_LISTED = 30;

export function toAlert(incident: Incident, state: Alert['state'], instance: ObservedInstance): Alert {
  const { namespace, environment, clock } = instance;
  const { kind, jobName, since, detail } = incident;
  const place = environment ? `${namespace}, ${environment}` : namespace;
  const job = jobName === undefined ? '' : `Job "${jobName}": `;
  return {
    incidentId: `${nodeName(incident)}-${since}`,
    ...{ state, kind, namespace, environment, jobName },
    shardingItems: incident.items.filter((item) => item !== WHOLE_JOB),
    title: `[${place}] ${LEADS[state]}${job}${HEADLINES[kind] ?? kind}`.replace(/[\p{Cc}\u2028\u2029]/gu, ' '),
    detail: state === 'resolved' ? `It was: ${detail.split('\n')[0]}` : detail,
    since,
    time: clock.now(),
  };
}

function listed(entries: readonly (string | number)[]): (string | number)[] {
  const more = entries.length - MOST_LISTED;
  return more > 0 ? [...entries.slice(0, MOST_LISTED), `and ${more} more`] : [...entries];
}

/** Plain text for people: one alert in full, or the titles of several. */
export function messageFor(alerts: readonly Alert[]): { title: string; text: string } {
  const first = alerts[0]!;
  if (alerts.length > 1) {
    const title = `[${first.namespace}] ${alerts.length} alerts`;
    return { title, text: [title, ...listed(alerts.map((alert) => alert.title))].join('\n') };
  }
  const shards = first.shardingItems.length > 0 ? [`Shards: ${listed(first.shardingItems).join(', ')}`] : [];
  const since = `Since: ${new Date(first.since).toISOString()}`;
  return { title: first.title, text: [first.title, since, ...shards, '', first.detail].join('\n') };
}
