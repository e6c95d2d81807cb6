import { type ComponentProps, type ReactNode, useId } from 'react';
import { browserZone, wallTime } from '../text/format.js';

interface FieldProps {
  readonly label: string;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

type InputProps = FieldProps & { help?: string } & Omit<ComponentProps<'input'>, keyof FieldProps>;

export function Input({ label, help, onChange, ...input }: InputProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        aria-describedby={help && `${id}-help`}
        spellCheck={false}
        autoCapitalize="none"
        {...input}
        onChange={({ target }) => onChange(target.value)}
      />
      {help && <small id={`${id}-help`}>{help}</small>}
    </div>
  );
}

export function Select({ label, value, onChange, options }: FieldProps & { options: string[][] }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} value={value} onChange={({ target }) => onChange(target.value)}>
        {options.map(([option, name = option]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}

/** Its value is epoch milliseconds as text, or empty. It is typed in the browser's zone, which the label names. */
export function TimeInput({ label, value, onChange, ...input }: InputProps): ReactNode {
  return (
    <Input
      {...input}
      type="datetime-local"
      step={1}
      max="9998-12-31T23:59"
      label={`${label} (${browserZone()})`}
      value={value && wallTime(Number(value)).clock.replace(' ', 'T')}
      onChange={(typed) => onChange(typed && String(new Date(typed).getTime()))}
    />
  );
}
