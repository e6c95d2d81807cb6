import type { ReactNode } from 'react';
import { Time } from '../../parts/labels.js';
import { formatTime } from '../../text/format.js';

export interface Series {
  readonly label: string;
  readonly tone: string;
  /** By bucket. */
  readonly values: number[];
  /** Shown in the legend. */
  readonly summary: string;
}

interface BarChartProps {
  readonly times: number[];
  readonly series: Series[];
  /** Otherwise each is drawn over the one before. */
  readonly stacked?: boolean;
  readonly format: (value: number) => string;
}

/** The next even number with one or two leading digits, so that the axis and its middle read well. */
function axisTop(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value / 2)));
  return Math.max(2, Math.ceil(value / step) * step);
}

export function BarChart({ times, series, stacked, format }: BarChartProps): ReactNode {
  const floor = (bucket: number, index: number): number =>
    stacked ? series.slice(0, index).reduce((sum, { values }) => sum + values[bucket]!, 0) : 0;
  const top = axisTop(Math.max(0, ...series.flatMap(({ values }, i) => values.map((value, b) => floor(b, i) + value))));
  const percent = (value: number): string => `${(100 * value) / top}%`;
  const describe = (bucket: number): string =>
    [formatTime(times[bucket]!), ...series.map(({ label, values }) => `${label}: ${format(values[bucket]!)}`)].join(
      '\n',
    );
  return (
    <figure className="chart">
      <div className="scale" aria-hidden>
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <div className="bars" aria-hidden>
        {times.map((time, bucket) => (
          <div key={time} title={describe(bucket)}>
            {series.map(
              ({ label, tone, values }, index) =>
                values[bucket]! > 0 && (
                  <i
                    key={label}
                    className={tone}
                    style={{ bottom: percent(floor(bucket, index)), height: percent(values[bucket]!) }}
                  />
                ),
            )}
          </div>
        ))}
      </div>
      <div className="axis">
        <Time at={times[0]} />
        <Time at={times.at(-1)} />
      </div>
      <figcaption className="legend">
        {series.map(({ label, tone, summary }) => (
          <span key={label}>
            <i className={tone} /> {label} <strong>{summary}</strong>
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
