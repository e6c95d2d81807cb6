import { type ReactNode, useState } from 'react';
import { path } from '../api/client.js';
import type { Run } from '../api/types.js';
import { TimeInput } from '../parts/fields.js';
import { useText } from '../shell/preferences.js';
import { FormDialog } from './dialog.js';
import { useFiringFields } from './firing-fields.js';

interface TriggerProps {
  readonly name: string;
  readonly total: number;
  /** The firing to repeat, for its original time. */
  readonly again?: Pick<Run, 'scheduledTime' | 'source'> & { items: number[] };
}

export function TriggerDialog({ name, total, again }: TriggerProps): ReactNode {
  const text = useText();
  const parameterHelp = again?.source === 'MANUAL' ? text.parameterAgainHelp : undefined;
  const [fields, values] = useFiringFields(total, { items: again?.items, parameterHelp });
  const [time, setTime] = useState(again ? String(again.scheduledTime) : '');
  return (
    <FormDialog
      title={text.triggerJob(name)}
      submit={text.trigger}
      done={text.triggered}
      change={values && { route: path`jobs/${name}/trigger`, body: { ...values, scheduledTime: time || undefined } }}
    >
      {fields}
      <TimeInput label={text.scheduledFor} help={text.scheduledTimeHelp} value={time} onChange={setTime} />
    </FormDialog>
  );
}
