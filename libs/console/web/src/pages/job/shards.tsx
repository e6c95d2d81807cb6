import type { ReactNode } from 'react';
import { path } from '../../api/client.js';
import type { Job, Shard } from '../../api/types.js';
import { Action } from '../../parts/action.js';
import { Card } from '../../parts/card.js';
import { FireTimes } from '../../parts/fire-times.js';
import { InstanceId, StatusBadge, Time } from '../../parts/labels.js';
import { RunButton } from '../../parts/runs.js';
import { PAGE_SIZE, PagedTable } from '../../parts/table.js';
import { useText } from '../../shell/preferences.js';
import { formatDuration } from '../../text/format.js';
import { scheduleInWords } from '../../text/schedule-words.js';
import { Queue } from './queue.js';
import { failedFirstBeyond, ShardMap } from './shard-map.js';
import { Timeline } from './timeline.js';

const LIVE_LOGS = 4;

function Now({ shard: { run, state, paused } }: { shard: Shard }): ReactNode {
  if (!run || state !== 'running') return <StatusBadge status={paused && state === 'idle' ? 'paused' : state} />;
  const { progress } = run;
  return (
    <>
      <RunButton run={{ ...run, status: 'running' }} /> {run.overdue && <StatusBadge status="overdue" />}
      {progress && (
        <small className="line">
          <progress value={progress.done} max={progress.total} /> {progress.done}/{progress.total} {progress.message}
        </small>
      )}
    </>
  );
}

function ShardActions({ job, shard }: { job: Job; shard: Shard }): ReactNode {
  const text = useText();
  const toggle = shard.paused ? 'resume' : 'pause';
  const body = { items: [shard.item] };
  return (
    <div className="buttons">
      {shard.state === 'running' && (
        <Action
          look="small"
          label={text.cancelRun}
          refusal={job.unsupported.cancel}
          change={{ route: path`jobs/${job.name}/cancel`, body }}
          confirm={text.cancelHelp(text.run(job.name, shard.item))}
        />
      )}
      <Action
        look="small"
        label={text[toggle]}
        refusal={job.unsupported[toggle]}
        change={{ route: path`jobs/${job.name}/${toggle}`, body }}
      />
    </div>
  );
}

export function ShardsTab({ job }: { job: Job }): ReactNode {
  const text = useText();
  const zoneUnknown = job.runtime === 'java' && !job.settings.timeZone;
  const jitter = job.settings.jitterMilliseconds;
  const logging = job.shards.filter((shard) => shard.run?.log).slice(0, LIVE_LOGS);
  return (
    <>
      <div className="columns uneven">
        <Card title={text.schedule} aside={!zoneUnknown && <small>{job.timeZone}</small>}>
          <p>
            <strong>{scheduleInWords(job, text)}</strong> {job.cron && <code className="tag">{job.cron}</code>}
          </p>
          <h3>{text.nextFireTimes}</h3>
          {zoneUnknown ? (
            <p className="muted">{text.javaZone}</p>
          ) : (
            <FireTimes times={job.nextFireTimes} zone={job.timeZone} />
          )}
          {jitter > 0 && <small>{text.jitter(formatDuration(jitter, text))}</small>}
        </Card>
        <ShardMap job={job} />
      </div>
      {job.runtime === 'node' && <Timeline job={job} />}
      <Card title={text.shards}>
        <PagedTable
          rows={failedFirstBeyond(PAGE_SIZE, job.shards)}
          rowKey={(shard) => shard.item}
          columns={[
            [text.shard, (shard) => shard.item],
            [text.parameter, (shard) => <span className="line">{shard.parameter || '–'}</span>],
            [text.instance, (shard) => <InstanceId id={shard.run?.instanceId ?? shard.instanceId} />],
            [text.now, (shard) => <Now shard={shard} />, 'outcome'],
            [text.lastOutcome, ({ lastOutcome }) => (lastOutcome ? <RunButton run={lastOutcome} /> : '–'), 'outcome'],
            [text.finished, (shard) => <Time at={shard.lastOutcome?.finishedAt} />],
            [text.actions, (shard) => <ShardActions job={job} shard={shard} />, 'end'],
          ]}
        />
      </Card>
      <Queue job={job} />
      {logging.map(({ item, run }) => (
        <Card key={item} title={`${text.liveLog} · ${text.shard} ${item}`}>
          <div className="tail" tabIndex={0}>
            <pre>{run?.log}</pre>
          </div>
        </Card>
      ))}
    </>
  );
}
