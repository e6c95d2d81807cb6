import { type ReactNode, useState } from 'react';
import { Input } from '../parts/fields.js';
import { Notice } from '../parts/notice.js';
import { useText } from '../shell/preferences.js';
import { formatItems, parseItems } from '../text/format.js';

/** What a trigger and a back-fill both ask for. The values are undefined while they are not valid. */
export function useFiringFields(
  total: number,
  initial: { items?: number[]; parameterHelp?: string } = {},
): [ReactNode, { parameter?: string; items?: number[] } | undefined] {
  const text = useText();
  const [parameter, setParameter] = useState('');
  const [typed, setTyped] = useState(formatItems(initial.items ?? []));
  const items = parseItems(typed, total);
  return [
    <>
      <Input
        label={text.parameter}
        help={initial.parameterHelp ?? text.parameterHelp}
        value={parameter}
        onChange={setParameter}
      />
      <Input label={text.shards} help={text.shardsHelp} value={typed} onChange={setTyped} aria-invalid={!items} />
      {!items && <Notice tone="bad">{text.badShards(total - 1)}</Notice>}
    </>,
    items && { parameter: parameter || undefined, items: items.length > 0 ? items : undefined },
  ];
}
