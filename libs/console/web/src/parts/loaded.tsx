import type { ReactNode } from 'react';
import type { Result } from '../api/hooks.js';
import { useText } from '../shell/preferences.js';
import { Failure } from './notice.js';

export function Loaded<Data>(props: { result: Result<Data>; children: (data: Data) => ReactNode }): ReactNode {
  const text = useText();
  const { data, error } = props.result;
  if (error) return <Failure error={error} />;
  return data === undefined ? <p className="empty loading">{text.loading}</p> : props.children(data);
}
