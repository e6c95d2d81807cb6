import { CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ApiError } from '../api/client.js';
import { useText } from '../shell/preferences.js';

const ICONS = { good: CircleCheck, info: Info, warn: TriangleAlert, bad: TriangleAlert };

export function Notice(props: { tone: keyof typeof ICONS; title?: string; children?: ReactNode }): ReactNode {
  const Icon = ICONS[props.tone];
  return (
    <div className={`notice ${props.tone}`} role={props.tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div>
        {props.title && <strong>{props.title}</strong>}
        {props.children}
      </div>
    </div>
  );
}

export function NoHistory(): ReactNode {
  const text = useText();
  return (
    <Notice tone="info" title={text.noHistory}>
      {text.noHistoryHelp}
      <pre>{"tracing: { url: 'postgres://user:password@host/database' }"}</pre>
    </Notice>
  );
}

export function Failure({ error }: { error: ApiError }): ReactNode {
  const text = useText();
  if (error.code === 'NO_HISTORY') return <NoHistory />;
  const known: Partial<Record<ApiError['code'], [string, string]>> = {
    REGISTRY_UNAVAILABLE: [text.registryDown, text.registryDownHelp],
    NO_ANSWER: [text.noAnswer, text.noAnswerHelp],
    HISTORY_UNAVAILABLE: [text.historyDown, error.message],
  };
  const [title, help] = known[error.code] ?? [undefined, error.message];
  return (
    <Notice tone="bad" title={title}>
      {help}
    </Notice>
  );
}
