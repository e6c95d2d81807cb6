import type { ReactNode } from 'react';
import { useLive } from '../api/hooks.js';
import type { Session } from '../api/types.js';
import { LoginPage } from '../pages/login.js';
import { Loaded } from '../parts/loaded.js';
import { Frame } from './frame.js';
import { useLastData } from './last-data.js';

export function App(): ReactNode {
  const result = useLive<Session>('session', {}, { every: 5000 });
  const session = useLastData(result);
  if (!session) return <Loaded result={result}>{() => null}</Loaded>;
  return session.user ? <Frame user={session.user} canLogOut={session.canLogOut} /> : <LoginPage session={session} />;
}
