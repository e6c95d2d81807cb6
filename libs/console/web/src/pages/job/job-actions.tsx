import { CalendarRange, Pause, Pencil, Play, Square, Trash2, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { path } from '../../api/client.js';
import type { Job } from '../../api/types.js';
import { BackfillDialog } from '../../dialogs/backfill-dialog.js';
import { EditDialog } from '../../dialogs/job-dialogs.js';
import { TriggerDialog } from '../../dialogs/trigger-dialog.js';
import { Action } from '../../parts/action.js';
import { href } from '../../shell/place.js';
import { useText } from '../../shell/preferences.js';

export function JobActions({ job }: { job: Job }): ReactNode {
  const text = useText();
  const { name, unsupported } = job;
  const toggle = job.paused ? 'resume' : 'pause';
  return (
    <>
      <Action
        look="primary"
        icon={<Zap />}
        label={text.trigger}
        refusal={unsupported.trigger}
        {...(job.runtime === 'java'
          ? { change: { route: path`jobs/${name}/trigger` }, confirm: text.javaTrigger }
          : { dialog: <TriggerDialog name={name} total={job.shardingTotalCount} /> })}
      />
      <Action
        icon={job.paused ? <Play /> : <Pause />}
        label={text[toggle]}
        refusal={unsupported[toggle]}
        change={{ route: path`jobs/${name}/${toggle}` }}
      />
      <Action icon={<Pencil />} label={text.edit} refusal={unsupported.update} dialog={<EditDialog job={job} />} />
      <Action
        icon={<CalendarRange />}
        label={text.backfill}
        refusal={unsupported.backfill}
        dialog={<BackfillDialog job={job} />}
      />
      <Action
        icon={<Square />}
        label={text.cancelRuns}
        refusal={unsupported.cancel}
        change={{ route: path`jobs/${name}/cancel` }}
        confirm={text.cancelHelp(name)}
      />
      <Action
        look="danger"
        icon={<Trash2 />}
        label={text.remove}
        refusal={unsupported.remove}
        change={{ method: 'DELETE', route: path`jobs/${name}` }}
        confirm={text.removeHelp(name)}
        onDone={() => location.assign(href('jobs'))}
      />
    </>
  );
}
