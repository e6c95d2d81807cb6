import { type ReactNode, useState } from 'react';
import { path } from '../api/client.js';
import { type Result, useDryRun, useLive } from '../api/hooks.js';
import type { Instance, Job, Preview, Settings } from '../api/types.js';
import { Input, Select } from '../parts/fields.js';
import { FireTimes } from '../parts/fire-times.js';
import { Failure, Notice } from '../parts/notice.js';
import { SettingChanges } from '../parts/setting-changes.js';
import { href } from '../shell/place.js';
import { useText } from '../shell/preferences.js';
import { scheduleInWords } from '../text/schedule-words.js';
import { FormDialog } from './dialog.js';
import { useSettingsFields } from './settings-fields.js';

function PreviewPane({ result: { data, error }, before }: { result: Result<Preview>; before?: Settings }): ReactNode {
  const text = useText();
  return (
    <section className="preview stack" aria-label={text.preview} aria-live="polite">
      <h3>{text.preview}</h3>
      {!data && !error && <p className="muted">{text.previewHelp}</p>}
      {error && <Failure error={error} />}
      {data && (
        <>
          <p>
            <strong>{scheduleInWords(data.settings, text)}</strong> <span className="muted">{data.timeZone}</span>
          </p>
          <FireTimes times={data.nextFireTimes} zone={data.timeZone} />
          {before && <SettingChanges before={before} after={data.settings} />}
        </>
      )}
    </section>
  );
}

export function EditDialog({ job }: { job: Job }): ReactNode {
  const text = useText();
  const [fields, settings] = useSettingsFields(job.settings, job.runtime === 'java');
  const route = path`jobs/${job.name}`;
  const changed = settings && Object.keys(settings).length > 0;
  // The revision makes the server refuse this edit if someone else's came first.
  const body = changed ? { settings, revision: job.revision } : undefined;
  const preview = useDryRun<Preview>('PATCH', route, body);
  return (
    <FormDialog
      title={text.editJob(job.name)}
      submit={text.save}
      done={text.saved}
      change={preview.data && { method: 'PATCH', route, body }}
      wide
    >
      <div className="editor">
        <div className="stack">{fields}</div>
        <PreviewPane result={changed ? preview : { data: job }} before={job.settings} />
      </div>
    </FormDialog>
  );
}

export function CreateDialog(): ReactNode {
  const text = useText();
  const instances = useLive<Instance[]>('instances').data;
  const handlers = [...new Set(instances?.flatMap((instance) => instance.handlers))].sort();
  const [name, setName] = useState('');
  const [chosen, setHandler] = useState<string>();
  const handler = chosen ?? handlers[0];
  const [fields, settings] = useSettingsFields({ shardingTotalCount: 1 });
  const body = name && handler && settings ? { name, handler, settings } : undefined;
  const preview = useDryRun<Preview>('POST', 'jobs', body);
  return (
    <FormDialog
      title={text.newJob}
      submit={text.create}
      change={preview.data && { route: 'jobs', body }}
      onDone={() => location.assign(href(path`jobs/${name}`))}
      wide
    >
      {instances && !handler && <Notice tone="warn">{text.noHandlers}</Notice>}
      <div className="editor">
        <div className="stack">
          <div className="pair">
            <Input label={text.name} value={name} onChange={setName} required />
            <Select
              label={text.handler}
              value={handler ?? ''}
              onChange={setHandler}
              options={handlers.map((h) => [h])}
            />
          </div>
          {fields}
        </div>
        <PreviewPane result={preview} />
      </div>
    </FormDialog>
  );
}
