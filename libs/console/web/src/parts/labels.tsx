import type { ReactNode } from 'react';
import { path } from '../api/client.js';
import type { Status } from '../api/types.js';
import { href } from '../shell/place.js';
import { useText } from '../shell/preferences.js';
import { formatTime, wallTime } from '../text/format.js';

/** The classes that colour each status. */
export const TONES: Record<Status, string> = {
  unreadable: 'bad',
  overdue: 'bad',
  'no-instances': 'warn',
  failing: 'bad',
  paused: 'plain',
  running: 'busy',
  ok: 'good',
  succeeded: 'good',
  failed: 'bad',
  'timed-out': 'bad late',
  cancelled: 'plain stopped',
  skipped: 'plain',
  missed: 'warn',
  lost: 'grave',
  idle: 'plain',
  waiting: 'warn',
};

export function StatusBadge({ status }: { status: Status }): ReactNode {
  return <span className={`badge ${TONES[status]}`}>{useText().status[status]}</span>;
}

/** In the browser's zone unless given another, and always with its offset. */
export function Time({ at, zone }: { at: number | undefined; zone?: string }): ReactNode {
  if (at === undefined) return '–';
  const shown = wallTime(at, zone);
  return (
    <time dateTime={new Date(at).toISOString()}>
      {shown.clock} <small>{shown.zone}</small>
    </time>
  );
}

const RECENT_MILLISECONDS = 10_000;

/** A large namespace is read less often. Then the page says how old its list is. */
export function AsOf({ time }: { time: number | undefined }): ReactNode {
  const text = useText();
  return time !== undefined && Date.now() - time > RECENT_MILLISECONDS && <small>{text.asOf(formatTime(time))}</small>;
}

export function JobLink({ name }: { name: string }): ReactNode {
  return (
    <a className="name" href={href(path`jobs/${name}`)}>
      {name}
    </a>
  );
}

export const InstanceId = ({ id }: { id: string | undefined }): ReactNode => <code className="id">{id || '–'}</code>;
