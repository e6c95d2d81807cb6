import type { ReactNode } from 'react';
import { path } from '../../api/client.js';
import { useLive } from '../../api/hooks.js';
import type { Graph, Job, JobSummary } from '../../api/types.js';
import { Card } from '../../parts/card.js';
import { StatusBadge } from '../../parts/labels.js';
import { Loaded } from '../../parts/loaded.js';
import { href } from '../../shell/place.js';
import { useText } from '../../shell/preferences.js';

const BOX = { width: 200, height: 66 };
const STEP = { x: 264, y: 86 };

/** Each job goes one column right of its last parent. */
function layOut(jobs: JobSummary[]): Map<string, { x: number; y: number }> {
  const places = new Map<string, { x: number; y: number }>();
  let left = jobs;
  for (let column = 0; left.length > 0; column++) {
    const waiting = new Set(left.map(({ name }) => name));
    const free = left.filter((job) => !job.dependsOn.some((parent) => waiting.has(parent)));
    // Only nodes edited by hand can form a cycle, which leaves none free.
    for (const [row, job] of (free.length > 0 ? free : left).entries()) {
      places.set(job.name, { x: column * STEP.x, y: row * STEP.y });
    }
    left = left.filter(({ name }) => !places.has(name));
  }
  return places;
}

function Diagram({ jobs, current }: { jobs: JobSummary[]; current: string }): ReactNode {
  const places = layOut(jobs);
  const width = Math.max(...[...places.values()].map(({ x }) => x)) + BOX.width;
  const height = Math.max(...[...places.values()].map(({ y }) => y)) + BOX.height;
  const arrow = (parent: string, child: string): ReactNode => {
    const [from, to] = [places.get(parent), places.get(child)];
    if (!from || !to) return null;
    const [x1, y1, x2, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.x - 2, to.y + BOX.height / 2];
    return (
      <path
        key={`${parent}/${child}`}
        d={`M${x1} ${y1}C${x1 + 32} ${y1} ${x2 - 32} ${y2} ${x2} ${y2}m-6 -5l6 5l-6 5`}
      />
    );
  };
  return (
    <div className="graph">
      <svg width={width} height={height} aria-hidden>
        {jobs.flatMap((job) => job.dependsOn.map((parent) => arrow(parent, job.name)))}
      </svg>
      {[...places].map(([name, { x, y }]) => (
        <a
          key={name}
          href={href(path`jobs/${name}/dependencies`)}
          aria-current={name === current}
          title={name}
          style={{ left: x, top: y, ...BOX }}
        >
          <span className="line">{name}</span>
          <StatusBadge status={jobs.find((job) => job.name === name)!.status} />
        </a>
      ))}
    </div>
  );
}

export function Dependencies({ job }: { job: Job }): ReactNode {
  const text = useText();
  return (
    <Loaded result={useLive<Graph>(path`jobs/${job.name}/graph`)}>
      {({ jobs, truncated }) => (
        <Card title={text.tabs.dependencies} aside={truncated && <small>{text.graphCut}</small>}>
          {job.dependsOn.length > 0 && <p className="muted">{text.afterJobs(job.dependsOn.join(', '))}</p>}
          {jobs.length > 1 && <Diagram jobs={jobs} current={job.name} />}
          {job.dependsOn.length + job.dependents.length === 0 && <p className="empty">{text.noDependencies}</p>}
        </Card>
      )}
    </Loaded>
  );
}
