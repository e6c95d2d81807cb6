import { type ReactNode, useState } from 'react';
import { useLive } from '../../api/hooks.js';
import type { Statistics } from '../../api/types.js';
import { Card } from '../../parts/card.js';
import { JobLink, TONES } from '../../parts/labels.js';
import { Loaded } from '../../parts/loaded.js';
import { href } from '../../shell/place.js';
import { useText } from '../../shell/preferences.js';
import { formatDuration } from '../../text/format.js';
import { BarChart } from './bar-chart.js';

const HOUR = 3_600_000;
const PERIODS = [HOUR, 24 * HOUR, 7 * 24 * HOUR, 30 * 24 * HOUR];
const OUTCOMES = ['succeeded', 'failed', 'timed-out', 'lost', 'missed', 'cancelled', 'skipped'] as const;
const MEASURES = { mostFailing: 'failures', slowest: 'meanDurationMilliseconds', busiest: 'runs' } as const;

function Charts({ statistics: { buckets } }: { statistics: Statistics }): ReactNode {
  const text = useText();
  const times = buckets.map(({ time }) => time);
  const duration = (value: number): string => formatDuration(value, text);
  const count = (value: number): string => value.toLocaleString(text.locale);
  const outcomes = OUTCOMES.map((status) => {
    const values = buckets.map(({ counts }) => counts[status] ?? 0);
    const total = values.reduce((sum, value) => sum + value, 0);
    return { label: text.status[status], tone: TONES[status], values, total, summary: count(total) };
  });
  const maxima = buckets.map((bucket) => bucket.maxLagMilliseconds);
  const lags = [
    { label: text.max, tone: 'faint', values: maxima, summary: duration(Math.max(0, ...maxima)) },
    { label: text.mean, tone: 'busy', values: buckets.map((bucket) => bucket.meanLagMilliseconds), summary: '' },
  ];
  return (
    <div className="columns">
      <Card title={text.runsByOutcome}>
        <BarChart
          times={times}
          series={outcomes.filter(({ total }, index) => total || !index)}
          format={count}
          stacked
        />
      </Card>
      <Card title={text.lagOverTime}>
        <BarChart times={times} series={lags} format={duration} />
      </Card>
    </div>
  );
}

function Rankings({ statistics, of }: { statistics: Statistics; of: 'jobs' | 'instances' }): ReactNode {
  const text = useText();
  const card = (kind: keyof typeof MEASURES): ReactNode => {
    const ranked = statistics[of][kind].map((entry) => ({ name: entry.name, value: entry[MEASURES[kind]] }));
    return (
      <Card key={kind} title={`${text.views[of]} · ${text.rankings[kind]}`}>
        {ranked.length === 0 && <p className="empty">{text.nothingYet}</p>}
        <ol className="ranking">
          {ranked.map(({ name, value }) => (
            <li key={name}>
              {of === 'jobs' ? <JobLink name={name} /> : <a href={href('history', { instanceId: name })}>{name}</a>}
              <span>{kind === 'slowest' ? formatDuration(value, text) : value.toLocaleString(text.locale)}</span>
              <i
                className={kind === 'mostFailing' ? 'bad' : 'busy'}
                style={{ width: `${(100 * value) / (ranked[0]!.value || 1)}%` }}
              />
            </li>
          ))}
        </ol>
      </Card>
    );
  };
  return <div className="columns three">{(['mostFailing', 'slowest', 'busiest'] as const).map(card)}</div>;
}

export function Trends(): ReactNode {
  const text = useText();
  const [milliseconds, setPeriod] = useState(HOUR);
  const result = useLive<Statistics>('statistics', { milliseconds }, { every: 10_000 });
  return (
    <>
      <div className="segments" role="group" aria-label={text.period}>
        {PERIODS.map((period) => (
          <button key={period} aria-pressed={period === milliseconds} onClick={() => setPeriod(period)}>
            {formatDuration(period, text)}
          </button>
        ))}
      </div>
      <Loaded result={result}>
        {(statistics) => (
          <>
            <Charts statistics={statistics} />
            <Rankings statistics={statistics} of="jobs" />
            <Rankings statistics={statistics} of="instances" />
          </>
        )}
      </Loaded>
    </>
  );
}
