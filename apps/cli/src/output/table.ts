import stringWidth from 'string-width';
import { formatTime } from '../../../../libs/console/src/format/time.js';
import { oneLine } from './print.js';

type Cell = string | number | undefined;

const LONGEST_CELL = 200;

function toText(cell: Cell): string {
  const characters = [...oneLine(String(cell ?? '') || '-')];
  return characters.length > LONGEST_CELL ? `${characters.slice(0, LONGEST_CELL).join('')}…` : characters.join('');
}

/** Columns that line up, wide characters included, with one line for each row. */
export function grid(rows: Cell[][]): string {
  const measured = rows.map((row) => row.map(toText).map((text) => ({ text, width: stringWidth(text) })));
  const widths: number[] = [];
  for (const row of measured)
    row.forEach(({ width }, column) => (widths[column] = Math.max(widths[column] ?? 0, width)));
  return measured
    .map((row) => row.map(({ text, width }, column) => text + ' '.repeat(widths[column]! - width)))
    .map((cells) => cells.join('  ').trimEnd())
    .join('\n');
}

export function table<Row>(rows: readonly Row[], columns: Record<string, (row: Row) => Cell>): string {
  return grid([Object.keys(columns), ...rows.map((row) => Object.values(columns).map((cell) => cell(row)))]);
}

export const timeCell = (time: number | undefined, zone?: string): Cell =>
  time === undefined ? undefined : formatTime(time, zone);
