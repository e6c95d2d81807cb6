import type { ReactNode } from 'react';
import { useText } from '../shell/preferences.js';
import { Time } from './labels.js';

export function FireTimes({ times, zone }: { times: number[]; zone: string }): ReactNode {
  const text = useText();
  if (times.length === 0) return <p className="muted">{text.noFireTimes}</p>;
  return (
    <ol className="fire-times">
      {times.map((time) => (
        <li key={time}>
          <Time at={time} zone={zone} />
        </li>
      ))}
    </ol>
  );
}
