import { LogOut } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useChange, useLive } from '../api/hooks.js';
import type { Clusters, Session } from '../api/types.js';
import logo from '../logo.svg';
import { Loaded } from '../parts/loaded.js';
import { useLastData } from './last-data.js';
import { href, usePlace } from './place.js';
import { PreferenceButtons } from './preference-buttons.js';
import { useText } from './preferences.js';
import { ViewBoundary } from './view-boundary.js';
import { View, viewNamed, VIEWS } from './views.js';
import { type Workspace, WorkspaceContext } from './workspace.js';

function Connection(): ReactNode {
  const text = useText();
  const { data, error } = useLive('health');
  const label = error?.code === 'REGISTRY_UNAVAILABLE' ? text.registryDown : error ? text.offline : text.live;
  return (
    <span className={`badge ${error ? 'bad' : 'good'}`} role="status">
      {data || error ? label : text.loading}
    </span>
  );
}

function useToast(): [ReactNode, Workspace['announce']] {
  const [toast, setToast] = useState<{ message: string; tone: string }>();
  useEffect(() => {
    const timeout = setTimeout(() => setToast(undefined), toast?.tone === 'bad' ? 12_000 : 4000);
    return () => clearTimeout(timeout);
  }, [toast]);
  return [
    <div aria-live="polite">{toast && <div className={`toast ${toast.tone}`}>{toast.message}</div>}</div>,
    (message, tone = 'good') => setToast({ message, tone }),
  ];
}

export function Frame({ user, canLogOut }: { user: NonNullable<Session['user']>; canLogOut: boolean }): ReactNode {
  const text = useText();
  const { segments, query } = usePlace();
  const result = useLive<Clusters>('clusters', {}, { every: 30_000 });
  const clusters = useLastData(result);
  const cluster = clusters?.find(({ name }) => name === query.cluster) ?? clusters?.[0];
  const [dialog, show] = useState<ReactNode>();
  const [toast, announce] = useToast();
  const logOut = useChange();
  const main = useRef<HTMLElement>(null);
  const current = viewNamed(segments[0]).name;
  const title = segments[1] || text.views[current];

  useEffect(() => {
    document.title = `${title} · ElasticJob`;
    show(undefined);
    scrollTo(0, 0);
  }, [title, query.cluster]);

  if (!cluster) return <Loaded result={result}>{() => null}</Loaded>;
  return (
    <WorkspaceContext value={{ isOperator: user.role === 'operator', hasHistory: cluster.history, show, announce }}>
      <button className="skip" onClick={() => main.current?.focus()}>
        {text.skipToContent}
      </button>
      <div className="frame">
        <a className="brand" href={href('overview')}>
          <img src={logo} alt="" /> <span>ElasticJob</span>
        </a>
        <header className="top">
          <select
            aria-label={text.cluster}
            value={cluster.name}
            onChange={({ target }) => location.assign(href(current, { cluster: target.value }))}
          >
            {clusters?.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <Connection />
          <span className="user muted">
            {user.name} · {text.roles[user.role]}
          </span>
          <PreferenceButtons />
          {canLogOut && (
            <button
              className="quiet"
              aria-label={text.logOut}
              title={text.logOut}
              onClick={() => logOut.mutate({ route: 'logout' })}
            >
              <LogOut />
            </button>
          )}
        </header>
        <nav className="views">
          {VIEWS.map(({ name, Icon }) => (
            <a key={name} href={href(name)} aria-current={name === current ? 'page' : undefined}>
              <Icon /> {text.views[name]}
            </a>
          ))}
        </nav>
        <main ref={main} tabIndex={-1} key={cluster.name}>
          <ViewBoundary key={segments.slice(0, 2).join('/')}>
            <View segments={segments} />
          </ViewBoundary>
        </main>
      </div>
      {dialog}
      {toast}
    </WorkspaceContext>
  );
}
