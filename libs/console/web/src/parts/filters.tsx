import { type ReactNode, useState } from 'react';
import { useLive } from '../api/hooks.js';
import type { JobPage } from '../api/types.js';
import { refine, usePlace } from '../shell/place.js';
import { useText } from '../shell/preferences.js';
import { Input, Select, TimeInput } from './fields.js';

/** Binds a field to a part of the URL. The URL follows a moment later, so the field keeps what was typed itself. */
export function useFilter(name: string): { value: string; onChange: (value: string) => void } {
  const inUrl = usePlace().query[name] ?? '';
  const [state, setState] = useState({ inUrl, value: inUrl });
  if (state.inUrl !== inUrl) setState({ inUrl, value: inUrl });
  return {
    value: state.value,
    onChange(value) {
      setState({ inUrl, value });
      refine({ [name]: value });
    },
  };
}

export function SelectFilter(props: { name: string; label: string; options: string[][] }): ReactNode {
  const text = useText();
  return <Select label={props.label} options={[['', text.all], ...props.options]} {...useFilter(props.name)} />;
}

/** History matches whole names, so this suggests them. */
export function JobFilter(): ReactNode {
  const text = useText();
  const filter = useFilter('jobName');
  const { data } = useLive<JobPage>('jobs', { search: filter.value, sort: 'name', limit: 20 }, { every: 60_000 });
  return (
    <>
      <Input label={text.job} list="job-names" {...filter} />
      <datalist id="job-names">
        {data?.jobs.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

export function PeriodFilter(): ReactNode {
  const text = useText();
  return (
    <>
      <TimeInput label={text.from} {...useFilter('from')} />
      <TimeInput label={text.to} {...useFilter('to')} />
    </>
  );
}

export function Filters({ children }: { children: ReactNode }): ReactNode {
  const text = useText();
  const { cluster, cursor, offset, ...active } = usePlace().query;
  const names = Object.keys(active);
  return (
    <search className="filters">
      {children}
      {names.length > 0 && (
        <button className="quiet" onClick={() => refine(Object.fromEntries(names.map((name) => [name, undefined])))}>
          {text.clearFilters}
        </button>
      )}
    </search>
  );
}
