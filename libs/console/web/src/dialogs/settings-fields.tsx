import { type ReactNode, useState } from 'react';
import type { Settings } from '../api/types.js';
import { Input, Select } from '../parts/fields.js';
import { Notice } from '../parts/notice.js';
import { useText } from '../shell/preferences.js';
import type { Text } from '../text/english.js';

type Field = keyof Text['fields'];
type Edit = Record<string, unknown>;

const NOT_IN_JAVA: Field[] = ['fixedRateMilliseconds', 'fixedDelayMilliseconds', 'timeoutMilliseconds'];
const FREE_TEXT: Field[] = ['jobParameter', 'description', 'shardingItemParameters'];

function toText(field: Field, settings: Partial<Settings>): string {
  if (field !== 'shardingItemParameters') return String(settings[field] ?? '');
  const pairs = Object.entries(settings[field] ?? {});
  // ElasticJob's `0=A,1=B` has no way to escape these two characters.
  if (pairs.some(([, value]) => /[,=]/.test(value))) return JSON.stringify(settings[field]);
  return pairs.map((pair) => pair.join('=')).join(',');
}

function parseObject(typed: string): Edit | undefined {
  try {
    const value: unknown = JSON.parse(typed);
    return value?.constructor === Object ? (value as Edit) : undefined;
  } catch {
    return undefined;
  }
}

/** The server reads numbers and booleans from text, as it does in YAML. */
function fromText(field: Field, typed: string): unknown {
  if (field === 'shardingItemParameters') return parseObject(typed) ?? typed;
  return typed.trim() === '' && !FREE_TEXT.includes(field) ? null : typed;
}

/** A form over a job's settings, and the edit that holds only what was changed: undefined while it is malformed. */
export function useSettingsFields(settings: Partial<Settings>, java = false): [ReactNode, Edit | undefined] {
  const text = useText();
  const fields = Object.keys(text.fields) as Field[];
  const others: Edit = Object.fromEntries(Object.entries(settings).filter(([key]) => !(key in text.fields)));
  const [typed, setTyped] = useState<Partial<Record<Field, string>>>({});
  const [json, setJson] = useState(JSON.stringify(others, undefined, 2));

  const parsed = parseObject(json);
  const edit: Edit = {};
  for (const key of Object.keys({ ...others, ...parsed })) {
    if (JSON.stringify(parsed?.[key]) !== JSON.stringify(others[key])) edit[key] = parsed?.[key] ?? null;
  }
  for (const field of fields) {
    const value = typed[field];
    if (value !== undefined && value !== toText(field, settings)) edit[field] = fromText(field, value);
  }

  const input = (field: Field): ReactNode => {
    const props = {
      label: text.fields[field],
      value: typed[field] ?? toText(field, settings),
      onChange: (value: string) => setTyped({ ...typed, [field]: value }),
    };
    if (field === 'misfire' || field === 'failover') {
      return <Select key={field} {...props} options={Object.entries(text.choices[field])} />;
    }
    if (java && NOT_IN_JAVA.includes(field))
      return <Input key={field} {...props} placeholder={text.notInJava} disabled />;
    return <Input key={field} {...props} list={field === 'timeZone' ? 'zones' : undefined} />;
  };
  return [
    <>
      <div className="pair">{fields.map(input)}</div>
      <datalist id="zones">
        {Intl.supportedValuesOf('timeZone').map((zone) => (
          <option key={zone}>{zone}</option>
        ))}
      </datalist>
      <details>
        <summary>{text.otherSettings}</summary>
        <textarea
          aria-label={text.otherSettings}
          rows={12}
          spellCheck={false}
          value={json}
          onChange={({ target }) => setJson(target.value)}
        />
      </details>
      {!parsed && <Notice tone="bad">{text.badJson}</Notice>}
    </>,
    parsed && edit,
  ];
}
