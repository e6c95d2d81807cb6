import type { ReactNode } from 'react';
import { useLive } from '../../api/hooks.js';
import type { Job, Run, RunPage } from '../../api/types.js';
import { RunDialog } from '../../dialogs/run-dialog.js';
import { Card } from '../../parts/card.js';
import { Time, TONES } from '../../parts/labels.js';
import { Loaded } from '../../parts/loaded.js';
import { useText } from '../../shell/preferences.js';
import { useWorkspace } from '../../shell/workspace.js';
import { formatTime } from '../../text/format.js';

const LANES = 16;
const RUNS_PER_LANE = 30;

function Lanes({ recent }: { recent: Run[] }): ReactNode {
  const text = useText();
  const { show } = useWorkspace();
  const items = [...new Set(recent.map((run) => run.shardingItem))].sort((a, b) => a - b).slice(0, LANES);
  const runs = recent.filter((run) => items.includes(run.shardingItem));
  if (runs.length === 0) return <p className="empty">{text.nothingYet}</p>;
  const endOf = (run: Run): number => run.finishedAt ?? Math.max(run.startedAt, Date.now());
  const from = Math.min(...runs.map((run) => run.startedAt));
  const to = Math.max(from + 1, ...runs.map(endOf));
  const percent = (milliseconds: number): string => `${(100 * milliseconds) / (to - from)}%`;
  const bar = (run: Run): ReactNode => {
    const label = `${text.status[run.status]} · ${formatTime(run.startedAt)}`;
    return (
      // The table under Runs gives the keyboard the same, without hundreds of tab stops.
      <button
        key={run.id}
        tabIndex={-1}
        className={TONES[run.status]}
        style={{ left: percent(run.startedAt - from), width: percent(endOf(run) - run.startedAt) }}
        title={label}
        onClick={() => show(<RunDialog run={run} />)}
      />
    );
  };
  return (
    <div className="timeline">
      {items.map((item) => (
        <div key={item} className="lane">
          <span>{item}</span>
          <div>
            {runs
              .filter((run) => run.shardingItem === item)
              .reverse()
              .map(bar)}
          </div>
        </div>
      ))}
      <div className="axis">
        <Time at={from} />
        <Time at={to} />
      </div>
    </div>
  );
}

export function Timeline({ job }: { job: Job }): ReactNode {
  const text = useText();
  const limit = Math.min(500, job.shardingTotalCount * RUNS_PER_LANE);
  const result = useLive<RunPage>('runs', { jobName: job.name, limit });
  return (
    <Card title={text.timeline} aside={job.shardingTotalCount > LANES && <small>{text.timelineCut(LANES)}</small>}>
      <Loaded result={result}>{({ rows }) => <Lanes recent={rows} />}</Loaded>
    </Card>
  );
}
