import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { path } from '../api/client.js';
import { useLive } from '../api/hooks.js';
import type { Job, Run } from '../api/types.js';
import { Action } from '../parts/action.js';
import { Facts } from '../parts/card.js';
import { InstanceId, StatusBadge, Time } from '../parts/labels.js';
import { Notice } from '../parts/notice.js';
import { href } from '../shell/place.js';
import { useText } from '../shell/preferences.js';
import { useWorkspace } from '../shell/workspace.js';
import { formatDuration, formatItems, formatTime } from '../text/format.js';
import { Dialog } from './dialog.js';
import { TriggerDialog } from './trigger-dialog.js';

/** The newest that is known of a run: from history once it is stored there, or from its shard. */
function useRun(seen: Run): Run {
  const { hasHistory } = useWorkspace();
  const stored = useLive<Run>(path`runs/${seen.id}`, {}, { enabled: hasHistory }).data;
  if (stored && stored.status === 'running' && seen.status !== 'running') return seen;
  return stored ?? seen;
}

function useShardNews(run: Run): Run {
  const enabled = run.status === 'running';
  const shard = useLive<Job>(path`jobs/${run.jobName}`, {}, { every: 1000, enabled }).data?.shards[run.shardingItem];
  if (enabled && shard?.run?.id === run.id) return { ...run, log: shard.run.log };
  return enabled && shard?.lastOutcome?.id === run.id ? shard.lastOutcome : run;
}

function RerunButtons({ run }: { run: Run }): ReactNode {
  const text = useText();
  const failed =
    useLive<{ items: number[] }>(path`jobs/${run.jobName}/firings/${run.firingId}/failed`).data?.items ?? [];
  const again = (items: number[]): ReactNode => (
    <TriggerDialog name={run.jobName} total={run.shardingTotalCount} again={{ ...run, items }} />
  );
  return (
    <footer>
      {failed.some((item) => item !== run.shardingItem) && (
        <Action label={text.runFailedAgain(formatItems(failed))} dialog={again(failed)} />
      )}
      <Action look="primary" icon={<RotateCw />} label={text.runAgain} dialog={again([run.shardingItem])} />
    </footer>
  );
}

export function RunDialog(props: { run: Run }): ReactNode {
  const text = useText();
  const { show } = useWorkspace();
  const run = useShardNews(useRun(props.run));
  const started = run.attempt > 0;
  const firing = href(path`jobs/${run.jobName}/runs`, { firingId: run.firingId });
  return (
    <Dialog title={text.run(run.jobName, run.shardingItem)} wide>
      <div className="stack">
        {run.error && (
          <Notice tone="bad" title={text.error}>
            <span className="message">{run.error.message}</span>
          </Notice>
        )}
        {run.reason && <Notice tone="warn">{run.reason}</Notice>}
        {run.through && <Notice tone="info">{text.standsFor(run.count ?? 1, formatTime(run.through))}</Notice>}
        {run.final === false && <Notice tone="info">{text.anotherAttempt}</Notice>}
        <Facts
          facts={[
            [text.state, <StatusBadge status={run.status} />],
            [text.instance, <InstanceId id={run.instanceId} />],
            [text.source, text.sources[run.source]],
            [text.scheduledFor, <Time at={run.scheduledTime} />],
            [text.started, <Time at={started ? run.startedAt : undefined} />],
            [text.finished, <Time at={run.finishedAt} />],
            [text.lag, started ? formatDuration(run.startedAt - run.dueAt, text) : undefined],
            [text.duration, started && run.finishedAt ? formatDuration(run.finishedAt - run.startedAt, text) : '–'],
            [text.attempt, run.attempt],
            [
              text.firing,
              <a href={firing} onClick={() => show()}>
                {run.firingId}
              </a>,
            ],
            [text.fencingToken, run.fencingToken],
          ]}
        />
        {run.error?.stack && <pre tabIndex={0}>{run.error.stack}</pre>}
        {run.log && (
          <>
            <h3>{text.log}</h3>
            <pre tabIndex={0}>{run.log}</pre>
          </>
        )}
        <RerunButtons run={run} />
      </div>
    </Dialog>
  );
}
