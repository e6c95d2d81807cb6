import { type ReactNode, useState } from 'react';
import { refined, usePlace } from '../shell/place.js';
import { useText } from '../shell/preferences.js';

export type Column<Row> = [
  title: string,
  cell: (row: Row) => ReactNode,
  className?: 'number' | 'wide' | 'outcome' | 'end',
];

interface TableProps<Row> {
  readonly rows: readonly Row[];
  readonly rowKey: (row: Row) => string | number;
  readonly columns: (Column<Row> | false)[];
  readonly empty?: string;
}

/** On a phone each row becomes a block, and each cell shows its column's title. */
export function Table<Row>({ rows, rowKey, columns, empty }: TableProps<Row>): ReactNode {
  const text = useText();
  const shown = columns.filter((column) => column !== false);
  if (rows.length === 0) return <p className="empty">{empty ?? text.nothingFound}</p>;
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {shown.map(([title, , className]) => (
              <th key={title} scope="col" className={className}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {shown.map(([title, cell, className]) => (
                <td key={title} data-title={title} className={className}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const PAGE_SIZE = 50;

export function Pager(props: { offset: number; total: number; onChange: (offset: number) => void }): ReactNode {
  const text = useText();
  const { offset, total, onChange } = props;
  if (total <= PAGE_SIZE && offset === 0) return null;
  return (
    <div className="pager">
      <span className="muted">{text.range(offset + 1, Math.min(total, offset + PAGE_SIZE), total)}</span>
      <button disabled={offset === 0} onClick={() => onChange(Math.max(0, offset - PAGE_SIZE))}>
        {text.previous}
      </button>
      <button disabled={offset + PAGE_SIZE >= total} onClick={() => onChange(offset + PAGE_SIZE)}>
        {text.next}
      </button>
    </div>
  );
}

/** For rows that are all in the browser already, but may be thousands. */
export function PagedTable<Row>({ rows, ...table }: TableProps<Row>): ReactNode {
  const [chosen, setOffset] = useState(0);
  const offset = chosen < rows.length ? chosen : 0;
  return (
    <>
      <Table rows={rows.slice(offset, offset + PAGE_SIZE)} {...table} />
      <Pager offset={offset} total={rows.length} onChange={setOffset} />
    </>
  );
}

export function CursorPager({ next }: { next: string | undefined }): ReactNode {
  const text = useText();
  const { cursor } = usePlace().query;
  if (!cursor && !next) return null;
  return (
    <div className="pager">
      <button disabled={!cursor} onClick={() => location.assign(refined({}))}>
        {text.newest}
      </button>
      <button disabled={!next} onClick={() => location.assign(refined({ cursor: next }))}>
        {text.older}
      </button>
    </div>
  );
}
