import type { ReactNode } from 'react';
import { path } from '../../api/client.js';
import { useLive } from '../../api/hooks.js';
import type { Job, Settings } from '../../api/types.js';
import { Action } from '../../parts/action.js';
import { Card, Disclosure, Facts } from '../../parts/card.js';
import { Loaded } from '../../parts/loaded.js';
import { SettingChanges } from '../../parts/setting-changes.js';
import { Table } from '../../parts/table.js';
import { useText } from '../../shell/preferences.js';
import { formatSetting } from '../../text/format.js';

const Value = ({ of }: { of: unknown }): ReactNode => <code className="value">{formatSetting(of)}</code>;

function Edits({ job, declared }: { job: Job; declared: Settings }): ReactNode {
  const text = useText();
  const reset = (label: string, fields: string[]): ReactNode => (
    <Action
      look="small"
      label={label}
      refusal={job.unsupported.reset}
      change={{ route: path`jobs/${job.name}/reset`, body: { fields } }}
    />
  );
  return (
    <Card title={text.differsFromCode} aside={job.edited.length > 1 && reset(text.resetAll, job.edited)}>
      <Table
        rows={job.edited as (keyof Settings)[]}
        rowKey={String}
        empty={text.sameAsCode}
        columns={[
          [text.setting, (key) => <code>{key}</code>],
          [text.inEffect, (key) => <Value of={job.settings[key]} />, 'wide'],
          [text.inCode, (key) => <Value of={declared[key]} />, 'wide'],
          [text.actions, (key) => reset(text.reset, [key]), 'end'],
        ]}
      />
    </Card>
  );
}

function Dump({ name }: { name: string }): ReactNode {
  return (
    <Loaded result={useLive<Record<string, string>>(path`jobs/${name}/dump`, {}, { every: 10_000 })}>
      {(nodes) => (
        <pre tabIndex={0}>
          {Object.entries(nodes)
            .map((node) => node.join('  '))
            .join('\n')}
        </pre>
      )}
    </Loaded>
  );
}

export function SettingsTab({ job }: { job: Job }): ReactNode {
  const text = useText();
  const waiting = job.waitingDeclaration;
  return (
    <>
      {waiting && (
        <Card title={text.waitingDeclaration}>
          <p className="muted">{text.waitingDeclarationHelp(waiting.instanceIds.join(', '))}</p>
          <SettingChanges before={job.declared ?? job.settings} after={waiting.settings} />
        </Card>
      )}
      {job.declared && <Edits job={job} declared={job.declared} />}
      <Card title={text.allSettings}>
        <Facts facts={Object.entries(job.settings).map(([key, value]) => [key, <Value of={value} />])} />
        <Disclosure summary={text.dump}>
          <Dump name={job.name} />
        </Disclosure>
      </Card>
    </>
  );
}
