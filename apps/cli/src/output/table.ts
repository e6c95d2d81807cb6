import Table from 'cli-table3';
import { formatTime } from '../../../../libs/console/src/format/time.js';
import { oneLine } from './print.js';

type Cell = string | number | undefined;

const LONGEST_CELL = 200;
const BORDERS = ['top', 'bottom'].flatMap((side) => [side, `${side}-mid`, `${side}-left`, `${side}-right`]);
const CHARS = Object.fromEntries(
  [...BORDERS, 'left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid'].map((name) => [name, '']),
);

function toText(cell: Cell): string {
  const characters = [...oneLine(String(cell ?? '') || '-')];
  return characters.length > LONGEST_CELL ? `${characters.slice(0, LONGEST_CELL).join('')}…` : characters.join('');
}

/** Columns that line up, wide characters included, with one line for each row. */
export function grid(rows: Cell[][]): string {
  const layout = new Table({
    chars: { ...CHARS, middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) layout.push(row.map(toText));
  return layout.toString().replace(/ +$/gm, '');
}

export function table<Row>(rows: readonly Row[], columns: Record<string, (row: Row) => Cell>): string {
  return grid([Object.keys(columns), ...rows.map((row) => Object.values(columns).map((cell) => cell(row)))]);
}

export const timeCell = (time: number | undefined, zone?: string): Cell =>
  time === undefined ? undefined : formatTime(time, zone);
