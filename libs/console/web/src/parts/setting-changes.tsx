import type { ReactNode } from 'react';
import type { Settings } from '../api/types.js';
import { useText } from '../shell/preferences.js';
import { formatSetting } from '../text/format.js';
import { Table } from './table.js';

export function SettingChanges({ before, after }: { before: Settings; after: Settings }): ReactNode {
  const text = useText();
  const keys = Object.keys({ ...before, ...after }) as (keyof Settings)[];
  return (
    <Table
      rows={keys.filter((key) => formatSetting(before[key]) !== formatSetting(after[key]))}
      rowKey={String}
      empty={text.unchanged}
      columns={[
        [text.setting, (key) => <code>{key}</code>],
        [text.inEffect, (key) => <code className="value muted">{formatSetting(before[key])}</code>],
        [text.newValue, (key) => <code className="value">{formatSetting(after[key])}</code>],
      ]}
    />
  );
}
