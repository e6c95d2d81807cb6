import { type ReactNode, useId, useState } from 'react';

export function Card(props: { title?: ReactNode; aside?: ReactNode; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={props.title ? id : undefined}>
      {props.title && (
        <header>
          <h2 id={id}>{props.title}</h2>
          {props.aside}
        </header>
      )}
      {props.children}
    </section>
  );
}

export function Heading({ title, children }: { title: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="heading">
      <h1>{title}</h1>
      <div className="buttons">{children}</div>
    </div>
  );
}

export function Facts({ facts }: { facts: [string, ReactNode][] }): ReactNode {
  return (
    <dl className="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value ?? '–'}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Renders, and so loads, its content only while it is open. */
export function Disclosure({ summary, children }: { summary: string; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}
